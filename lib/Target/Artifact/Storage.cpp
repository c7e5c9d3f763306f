// The stored form is a magic string, a checksum of the payload, and the
// payload. In the payload, a number or an enum is a LEB128 integer, a string or
// a list is its length and then its items, a struct is its fields in order, and
// a variant is the position of its alternative and then that alternative.

#include "Target/Artifact/Storage.h"

#include "Dialect/IR/MlirVersions.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"

#include <tuple>

namespace mlir::pool {

/// Raise the number with any change to the fields below, or to the way in which
/// the JIT calls object code.
static constexpr StringLiteral kArtifactMagic = "mlir-pool artifact 1\n";

template <typename T, typename Struct>
static constexpr bool kIs = std::is_same_v<std::remove_const_t<T>, Struct>;

/// References to the fields of a struct, in their stored order. The writer and
/// the reader both follow this list. A structured binding must name every
/// field, so a field that is added and not stored fails to compile.
template <typename T>
static auto tieFields(T &value) {
  if constexpr (kIs<T, Parameter>) {
    auto &[kind, elementType, elementBytes, sizes] = value;
    return std::tie(kind, elementType, elementBytes, sizes);
  } else if constexpr (kIs<T, FunctionSignature>) {
    auto &[name, arguments, results] = value;
    return std::tie(name, arguments, results);
  } else if constexpr (kIs<T, ObjectCode::Import>) {
    auto &[name, isVariable] = value;
    return std::tie(name, isVariable);
  } else if constexpr (kIs<T, ObjectCode>) {
    auto &[convention, bytes, triple, cpus, features, imports, prefix] = value;
    return std::tie(convention, bytes, triple, cpus, features, imports, prefix);
  } else if constexpr (kIs<T, Bundle::File>) {
    auto &[name, contents] = value;
    return std::tie(name, contents);
  } else if constexpr (kIs<T, Bundle>) {
    auto &[manifest, kernels] = value;
    return std::tie(manifest, kernels);
  } else {
    static_assert(kIs<T, Artifact>);
    auto &[functions, code] = value;
    return std::tie(functions, code);
  }
}

template <typename T>
static constexpr bool kIsNumber = std::is_integral_v<T> || std::is_enum_v<T>;

template <typename T>
using BeginOf = decltype(std::declval<T &>().begin());
template <typename T>
static constexpr bool kIsList = llvm::is_detected<BeginOf, T>::value;

using StoredCode = decltype(Artifact::code);

template <typename T>
static void writeValue(raw_ostream &out, const T &value) {
  if constexpr (kIsNumber<T>) {
    llvm::encodeSLEB128(static_cast<int64_t>(value), out);
  } else if constexpr (kIs<T, std::string>) {
    writeValue(out, value.size());
    out << value;
  } else if constexpr (kIsList<T>) {
    writeValue(out, value.size());
    for (const auto &item : value)
      writeValue(out, item);
  } else if constexpr (kIs<T, StoredCode>) {
    writeValue(out, value.index());
    std::visit([&](const auto &code) { writeValue(out, code); }, value);
  } else {
    std::apply([&](const auto &...field) { (writeValue(out, field), ...); },
               tieFields(value));
  }
}

/// A read past the end of `in` gives zeros, and leaves an error in `cursor`.
template <typename T>
static void readValue(llvm::DataExtractor &in,
                      llvm::DataExtractor::Cursor &cursor, T &value) {
  if constexpr (kIsNumber<T>) {
    value = static_cast<T>(in.getSLEB128(cursor));
  } else if constexpr (kIs<T, std::string>) {
    int64_t length = in.getSLEB128(cursor);
    value = in.getBytes(cursor, length);
  } else if constexpr (kIsList<T>) {
    for (int64_t left = in.getSLEB128(cursor); left > 0 && cursor; --left)
      readValue(in, cursor, value.emplace_back());
  } else if constexpr (kIs<T, StoredCode>) {
    if (in.getSLEB128(cursor) == 0)
      readValue(in, cursor, value.template emplace<0>());
    else
      readValue(in, cursor, value.template emplace<1>());
  } else {
    std::apply([&](auto &...field) { (readValue(in, cursor, field), ...); },
               tieFields(value));
  }
}

std::string serializeArtifact(const Artifact &artifact) {
  std::string payload;
  llvm::raw_string_ostream payloadStream(payload);
  writeValue(payloadStream, artifact);

  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  out << kArtifactMagic;
  llvm::support::endian::write(out, llvm::xxh3_64bits(payload),
                               llvm::endianness::little);
  out << payload;
  return bytes;
}

llvm::Expected<Artifact> deserializeArtifact(StringRef bytes) {
  if (!bytes.consume_front(kArtifactMagic))
    return llvm::createStringError(
        "these bytes are not an artifact of this version of the compiler");
  auto damaged = [] {
    return llvm::createStringError("the stored artifact is damaged");
  };
  StringRef payload = bytes.substr(sizeof(uint64_t));
  if (payload.empty() || llvm::support::endian::read64le(bytes.data()) !=
                             llvm::xxh3_64bits(payload))
    return damaged();

  llvm::DataExtractor in = readLittleEndian(payload);
  llvm::DataExtractor::Cursor cursor(0);
  Artifact artifact;
  readValue(in, cursor, artifact);
  if (errorToBool(cursor.takeError()) || !in.eof(cursor))
    return damaged();
  return artifact;
}

} // namespace mlir::pool
