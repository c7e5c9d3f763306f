// Artifacts can be stored, read back and loaded apart from the compiler.

#include "ExecutionEngine/Errors.h"
#include "ExecutionEngine/Executable.h"
#include "Target/Artifact/Storage.h"

#include <gtest/gtest.h>

#include <array>

namespace mlir::pool {
namespace {

/// `@halve` has a dynamic result, and `@root` calls into the C library.
constexpr const char *kTwoFunctions = R"(
func.func private @cbrtf(f32) -> f32
func.func @halve(%x: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %two = pool.const_shape [2] : !pool.shape<1>
  %pad = pool.const_shape [0, 0] : !pool.shape<2>
  %y = pool.max_pool %x, %two, %two, %pad
      : (tensor<?x1xf32>, !pool.shape<1>, !pool.shape<1>, !pool.shape<2>) -> tensor<?x1xf32>
  return %y : tensor<?x1xf32>
}
func.func @root(%x: f32) -> f32 {
  %y = call @cbrtf(%x) : (f32) -> f32
  return %y : f32
})";

/// Compiled once, since every test starts from a copy of it.
Artifact getCpuArtifact() {
  static const Artifact artifact =
      llvm::cantFail(compileArtifact({kTwoFunctions, "two.mlir"}, {}));
  return artifact;
}

/// The fields of the error of loading `artifact`, or none if it loads.
std::optional<ErrorFields> getLoadError(const Artifact &artifact) {
  llvm::Expected<Executable> executable = Executable::load(artifact);
  if (executable)
    return std::nullopt;
  return takeFields(executable.takeError());
}

void expectLoadError(const Artifact &artifact, StringRef text) {
  std::optional<ErrorFields> error = getLoadError(artifact);
  ASSERT_TRUE(error);
  EXPECT_EQ(error->kind, PoolErrorKindLoad);
  EXPECT_TRUE(StringRef(error->message).contains(text)) << error->message;
}

TEST(Artifact, DescribesItsFunctionsAndItsNeeds) {
  Artifact artifact = getCpuArtifact();
  ASSERT_EQ(artifact.functions.size(), 2U);
  EXPECT_EQ(artifact.functions[0].name, "halve");
  EXPECT_EQ(artifact.functions[0].getResultSizes(), (ResultSizes{-1, 1}));
  EXPECT_EQ(artifact.functions[1].arguments[0].kind, PoolKindScalar);

  const auto &object = std::get<ObjectCode>(artifact.code);
  EXPECT_FALSE(object.features.empty());
  EXPECT_TRUE(
      llvm::any_of(object.imports, [](const ObjectCode::Import &symbol) {
        return symbol.name == "cbrtf" && !symbol.isVariable;
      }));
}

TEST(Artifact, RunsAfterBeingStoredAndOutlivesItsBytes) {
  Executable executable = [] {
    std::string bytes = serializeArtifact(getCpuArtifact());
    return llvm::cantFail(
        Executable::load(llvm::cantFail(deserializeArtifact(bytes))));
  }();
  ASSERT_EQ(executable.getFunctions().size(), 2U);

  std::array<float, 6> x = {1, 5, -2, -3, 7, 0};
  std::array<float, 3> y = {};
  const int64_t inputSizes[] = {6, 1};
  PoolArray input = {x.data(), "f32", 2, inputSizes};
  const Function &halve = executable.getFunctions()[0];
  ResultSizes sizes = llvm::cantFail(halve.getResultSizes(input));
  ASSERT_EQ(sizes, (ResultSizes{3, 1}));
  ASSERT_FALSE(errorToBool(
      halve.run(input, PoolArray{y.data(), "f32", 2, sizes.data()})));
  EXPECT_EQ(y, (std::array<float, 3>{5, -2, 7}));

  float cube = 27, root = 0;
  ASSERT_FALSE(errorToBool(
      executable.getFunctions()[1].run(PoolArray{&cube, "f32", 0, nullptr},
                                       PoolArray{&root, "f32", 0, nullptr})));
  EXPECT_FLOAT_EQ(root, 3);
}

/// A small artifact in which every field differs from its default.
Artifact makeSampleObject() {
  Parameter parameter = {PoolKindMemRef, "bf16", 2, {-1, int64_t(1) << 40}};
  return {{{"f", {parameter}, {}}},
          ObjectCode{ObjectCode::Convention::C,
                     std::string("a\0b", 3),
                     "triple",
                     {"new", "old"},
                     {"feature"},
                     {{"global", true}},
                     "prefix"}};
}

TEST(Artifact, KeepsEveryFieldOfObjectCode) {
  Artifact artifact = llvm::cantFail(
      deserializeArtifact(serializeArtifact(makeSampleObject())));
  const Parameter &parameter = artifact.functions.at(0).arguments.at(0);
  EXPECT_EQ(parameter.kind, PoolKindMemRef);
  EXPECT_EQ(parameter.elementType, "bf16");
  EXPECT_EQ(parameter.elementBytes, 2U);
  EXPECT_EQ(parameter.sizes, (SmallVector<int64_t>{-1, int64_t(1) << 40}));
  const auto &object = std::get<ObjectCode>(artifact.code);
  EXPECT_EQ(object.convention, ObjectCode::Convention::C);
  EXPECT_EQ(object.bytes, std::string("a\0b", 3));
  EXPECT_EQ(object.triple, "triple");
  EXPECT_EQ(object.cpus, (std::vector<std::string>{"new", "old"}));
  EXPECT_EQ(object.features, std::vector<std::string>{"feature"});
  EXPECT_EQ(object.imports.at(0).name, "global");
  EXPECT_TRUE(object.imports.at(0).isVariable);
  EXPECT_EQ(object.prefix, "prefix");
}

TEST(Artifact, KeepsEveryFieldOfABundle) {
  Artifact stored = {{}, Bundle{"{}", {{"kernel0.spv", "\x03\x02"}}}};
  Artifact artifact =
      llvm::cantFail(deserializeArtifact(serializeArtifact(stored)));
  const auto &bundle = std::get<Bundle>(artifact.code);
  EXPECT_EQ(bundle.manifest, "{}");
  EXPECT_EQ(bundle.kernels.at(0).name, "kernel0.spv");
  EXPECT_EQ(bundle.kernels.at(0).contents, "\x03\x02");
}

TEST(Artifact, AnyDamageToItsBytesIsAnError) {
  auto isRefused = [](StringRef bytes) {
    return errorToBool(deserializeArtifact(bytes).takeError());
  };
  const std::string bytes = serializeArtifact(makeSampleObject());
  EXPECT_FALSE(isRefused(bytes));
  EXPECT_TRUE(isRefused(bytes + '\0'));
  for (size_t position = 0; position < bytes.size(); ++position) {
    EXPECT_TRUE(isRefused(bytes.substr(0, position))) << "cut at " << position;
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = bytes;
      damaged[position] = static_cast<char>(damaged[position] ^ 1 << bit);
      EXPECT_TRUE(isRefused(damaged))
          << "bit " << bit << " of byte " << position;
    }
  }
}

TEST(Artifact, IsRefusedWhereItCannotRun) {
  auto expectRefusal = [](StringRef text, auto change) {
    Artifact artifact = getCpuArtifact();
    change(std::get<ObjectCode>(artifact.code));
    expectLoadError(artifact, text);
  };
  EXPECT_FALSE(getLoadError(getCpuArtifact()));
  expectRefusal("needs avx1024, which this CPU lacks", [](ObjectCode &object) {
    object.features.emplace_back("avx1024");
  });
  expectRefusal("compiled for riscv64-unknown-linux", [](ObjectCode &object) {
    object.triple = "riscv64-unknown-linux";
  });
  expectRefusal("compiled for a C program", [](ObjectCode &object) {
    object.convention = ObjectCode::Convention::C;
  });
  expectRefusal("the global 'absent' is used", [](ObjectCode &object) {
    object.imports.push_back({"absent", true});
  });
  expectRefusal("not recognized as a valid object file",
                [](ObjectCode &object) { object.bytes = "text"; });
}

TEST(Artifact, CompilesWithoutTheSymbolsThatLoadingNeeds) {
  Artifact artifact = llvm::cantFail(
      compileArtifact({"func.func private @nowhere() func.func @f() { call "
                       "@nowhere() : () -> () return }",
                       "f.mlir"},
                      {}));
  expectLoadError(artifact, "the function 'nowhere' is called");
  // The linker also finds what is missing when the list of imports does not
  // name it.
  std::get<ObjectCode>(artifact.code).imports.clear();
  expectLoadError(artifact, "nowhere");
}

TEST(Artifact, TheReferenceHasNone) {
  ExecutionTarget reference =
      llvm::cantFail(ExecutionTarget::parse("reference"));
  EXPECT_TRUE(errorToBool(
      compileArtifact({kTwoFunctions, "two.mlir"}, reference).takeError()));
}

#ifdef POOL_HAS_VULKAN
TEST(Artifact, ABundleRunsAfterBeingStored) {
  constexpr const char *kSource = R"(
    func.func @halve(%x: tensor<4x1xf32>) -> tensor<2x1xf32> {
      %two = pool.const_shape [2] : !pool.shape<1>
      %y = pool.max_pool_to_size %x, %two : (tensor<4x1xf32>, !pool.shape<1>) -> tensor<2x1xf32>
      return %y : tensor<2x1xf32>
    })";
  ExecutionTarget target =
      llvm::cantFail(ExecutionTarget::parse("vulkan:llvmpipe"));
  std::string bytes = serializeArtifact(
      llvm::cantFail(compileArtifact({kSource, "f.mlir"}, target)));
  Executable executable = llvm::cantFail(Executable::load(
      llvm::cantFail(deserializeArtifact(bytes)), target.device));

  std::array<float, 4> x = {1, 5, -2, -3};
  std::array<float, 2> y = {};
  const int64_t inputSizes[] = {4, 1}, outputSizes[] = {2, 1};
  ASSERT_FALSE(errorToBool(executable.getFunctions()[0].run(
      PoolArray{x.data(), "f32", 2, inputSizes},
      PoolArray{y.data(), "f32", 2, outputSizes})));
  EXPECT_EQ(y, (std::array<float, 2>{5, -2}));
}
#endif

} // namespace
} // namespace mlir::pool
