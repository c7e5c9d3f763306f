#include "ExecutionEngine/LinkedObject.h"

#include "llvm/ADT/bit.h"
#include "llvm/ExecutionEngine/RuntimeDyld.h"
#include "llvm/ExecutionEngine/SectionMemoryManager.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Memory.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <dlfcn.h>

namespace mlir::pool {

/// The name of a symbol in C, given its name in an object file. Mach-O puts an
/// underscore before it.
static StringRef getNameInC(StringRef name) {
#ifdef __APPLE__
  name.consume_front("_");
#endif
  return name;
}

/// Returns 0 if the process has no such symbol. LLVM's own search sees only the
/// global libraries. `RTLD_DEFAULT` also sees those that were loaded privately
/// along with this one, which is how Python loads our runtime.
static uint64_t findInProcess(StringRef name) {
  return llvm::bit_cast<uintptr_t>(dlsym(RTLD_DEFAULT, name.str().c_str()));
}

/// Allocates the sections of the object, and resolves its undefined symbols.
/// Besides the module's imports, those are the helpers that LLVM calls by
/// itself, such as `memcpy` or the division of an i128.
class LinkedObject::Memory : public llvm::SectionMemoryManager {
public:
  // AArch64 code reaches its data by offsets of limited size, so there all
  // sections come from one reservation.
  Memory()
      : SectionMemoryManager(/*MM=*/nullptr, /*ReserveAlloc=*/llvm::Triple(
                                                 llvm::sys::getProcessTriple())
                                                 .isAArch64()) {}

  uint64_t getSymbolAddress(const std::string &name) override {
    return findInProcess(getNameInC(name));
  }
};

LinkedObject::LinkedObject() : memory(std::make_unique<Memory>()) {}

LinkedObject::~LinkedObject() { memory->deregisterEHFrames(); }

/// The linker would notice a missing import too, but could not say whether it
/// is a function or a global.
static llvm::Error checkImports(const ObjectCode &object) {
  for (const auto &[name, isVariable] : object.imports)
    if (!findInProcess(name))
      return llvm::createStringError(
          (isVariable ? "the global '" + name + "' is used"
                      : "the function '" + name + "' is called") +
          ", but neither the module nor the process has it");
  return llvm::Error::success();
}

/// The linker ends the process if it gets no memory for a section, as it would
/// for a huge global. So this first tries to map as much.
static llvm::Error checkSectionsFit(const llvm::object::ObjectFile &file) {
  uint64_t bytes = 0;
  for (llvm::object::SectionRef section : file.sections())
    bytes = llvm::SaturatingAdd(bytes, section.getSize());
  using llvm::sys::Memory;
  std::error_code error;
  llvm::sys::OwningMemoryBlock trial(Memory::allocateMappedMemory(
      bytes, /*NearBlock=*/nullptr, Memory::MF_READ | Memory::MF_WRITE, error));
  if (error)
    return llvm::createStringError("out of memory for " + Twine(bytes) +
                                   " bytes of code and globals");
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<LinkedObject>>
LinkedObject::link(const ObjectCode &object) {
  if (llvm::Error error = checkImports(object))
    return error;
  auto file =
      llvm::object::ObjectFile::createObjectFile({object.bytes, "artifact"});
  if (!file)
    return file.takeError();
  if (llvm::Error error = checkSectionsFit(**file))
    return error;

  std::unique_ptr<LinkedObject> linked(new LinkedObject);
  Memory &memory = *linked->memory;
  llvm::RuntimeDyld linker(/*MemMgr=*/memory, /*Resolver=*/memory);
  linker.loadObject(**file);
  if (!linker.hasError())
    linker.resolveRelocations();
  if (linker.hasError())
    return llvm::createStringError(linker.getErrorString().rtrim());
  // With its unwind tables, a debugger or a profiler can walk through a kernel.
  linker.registerEHFrames();
  if (std::string problem; memory.finalizeMemory(&problem))
    return llvm::createStringError("cannot make the code executable: " +
                                   problem);

  for (const auto &[name, symbol] : linker.getSymbolTable())
    linked->addresses[getNameInC(name)] = symbol.getAddress();
  return linked;
}

llvm::Expected<uint64_t> LinkedObject::lookUp(StringRef name) const {
  if (uint64_t address = addresses.lookup(name))
    return address;
  return llvm::createStringError("the object code has no symbol '" + name +
                                 "'");
}

} // namespace mlir::pool
