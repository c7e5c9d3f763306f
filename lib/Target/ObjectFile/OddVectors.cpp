#include "Target/ObjectFile/OddVectors.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

namespace mlir::pool {

/// The number of lanes, or 1 if `value` is no vector.
static unsigned countLanes(llvm::Value *value) {
  auto *type = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return type ? type->getNumElements() : 1;
}

/// Drops the last lanes of `vector`, or appends poison, to have `lanes` lanes.
static llvm::Value *resizeVector(llvm::Value *vector, unsigned lanes,
                                 llvm::BasicBlock::iterator before) {
  unsigned kept = std::min(lanes, countLanes(vector));
  return llvm::IRBuilder<>(before->getParent(), before)
      .CreateShuffleVector(vector,
                           llvm::createSequentialMask(0, kept, lanes - kept));
}

static llvm::Type *getPaddedType(llvm::Value *vector) {
  return llvm::FixedVectorType::get(vector->getType()->getScalarType(),
                                    llvm::bit_ceil(countLanes(vector)));
}

static void padPhi(llvm::PHINode *phi) {
  unsigned lanes = countLanes(phi), padded = llvm::bit_ceil(lanes);
  auto *wide =
      llvm::PHINode::Create(getPaddedType(phi), phi->getNumIncomingValues(),
                            phi->getName(), phi->getIterator());
  for (auto [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
    // A switch may come from one block twice, and must then bring one value.
    llvm::Value *incoming =
        wide->getBasicBlockIndex(block) >= 0
            ? wide->getIncomingValueForBlock(block)
            : resizeVector(value, padded,
                           block->getTerminator()->getIterator());
    wide->addIncoming(incoming, block);
  }
  phi->replaceAllUsesWith(
      resizeVector(wide, lanes, phi->getParent()->getFirstInsertionPt()));
  phi->eraseFromParent();
}

/// No phi may use `vector`.
static void padForOtherBlocks(llvm::Instruction *vector) {
  if (!vector->isUsedOutsideOfBlock(vector->getParent()))
    return;
  unsigned lanes = countLanes(vector);
  llvm::Value *wide = resizeVector(vector, llvm::bit_ceil(lanes),
                                   std::next(vector->getIterator()));
  for (llvm::Use &use : llvm::make_early_inc_range(vector->uses())) {
    auto *user = llvm::cast<llvm::Instruction>(use.getUser());
    if (user->getParent() != vector->getParent())
      use.set(resizeVector(wide, lanes, user->getIterator()));
  }
}

/// Leaves out those that fit in one register, which LLVM pads by itself.
static llvm::SmallVector<llvm::Instruction *>
findOddVectors(llvm::Function &function,
               const llvm::TargetTransformInfo &target) {
  llvm::SmallVector<llvm::Instruction *> vectors;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (!llvm::has_single_bit(countLanes(&instruction)) &&
        !target.isTypeLegal(getPaddedType(&instruction)))
      vectors.push_back(&instruction);
  return vectors;
}

void padOddVectorsBetweenBlocks(llvm::Module &module,
                                const llvm::TargetMachine &machine) {
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    llvm::TargetTransformInfo target = machine.getTargetTransformInfo(function);
    for (llvm::Instruction *vector : findOddVectors(function, target))
      if (auto *phi = llvm::dyn_cast<llvm::PHINode>(vector))
        padPhi(phi);
    for (llvm::Instruction *vector : findOddVectors(function, target))
      padForOtherBlocks(vector);
  }
}

} // namespace mlir::pool
