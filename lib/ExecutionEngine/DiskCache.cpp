#include "ExecutionEngine/DiskCache.h"

#include "ExecutionEngine/BuildId.h"
#include "Target/Artifact/Storage.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace mlir::pool {

namespace fs = llvm::sys::fs;

static constexpr uint64_t kMostShardBytes = 16 << 20;
/// A file takes whole blocks of a disk, however short it is.
static constexpr uint64_t kDiskBlockBytes = 4096;

/// Returns an empty string if there is to be no cache.
static std::string findCacheRoot() {
  if (std::optional<std::string> given =
          llvm::sys::Process::GetEnv("POOL_CACHE_DIR"))
    return *given;
  SmallString<128> path;
  if (!llvm::sys::path::cache_directory(path) ||
      !llvm::sys::path::is_absolute(path))
    return "";
  llvm::sys::path::append(path, "mlir-pool");
  return std::string(path);
}

/// The hash of `inputs`, in hexadecimal digits.
static std::string hashAll(ArrayRef<StringRef> inputs) {
  llvm::BLAKE3 hash;
  for (StringRef input : inputs) {
    hash.update(std::to_string(input.size()) + ":");
    hash.update(input);
  }
  return llvm::toHex(hash.final(), /*LowerCase=*/true);
}

std::optional<CacheEntry> CacheEntry::locate(ArrayRef<StringRef> inputs) {
  std::string root = findCacheRoot();
  if (root.empty() || getBuildId().empty())
    return std::nullopt;
  return CacheEntry(root, hashAll({getBuildId(), hashAll(inputs)}));
}

/// Whether only this user and the administrator may write it.
static bool isPrivate(const fs::file_status &status) {
  return llvm::is_contained({geteuid(), uid_t(0)}, status.getUser()) &&
         !(status.permissions() & (fs::group_write | fs::others_write));
}

static bool isPrivateFolder(const Twine &path) {
  fs::file_status status;
  return !fs::status(path, status) && fs::is_directory(status) &&
         isPrivate(status);
}

bool CacheEntry::hasPrivateFolders() const {
  return isPrivateFolder(root) && isPrivateFolder(getShard());
}

/// The contents of the open `file`, or null if it cannot be an entry.
static std::unique_ptr<llvm::MemoryBuffer> readPrivateFile(int file) {
  fs::file_status status;
  if (fs::status(file, status) || !fs::is_regular_file(status) ||
      !isPrivate(status) || status.getSize() > kMostShardBytes)
    return nullptr;
  // A mapped file that another process cut short would raise a signal.
  auto contents = llvm::MemoryBuffer::getOpenFile(
      file, "entry", status.getSize(), /*RequiresNullTerminator=*/true,
      /*IsVolatile=*/true);
  return contents ? std::move(*contents) : nullptr;
}

std::optional<Artifact> CacheEntry::read() const {
  if (!hasPrivateFolders())
    return std::nullopt;
  // Without `O_NONBLOCK`, opening a pipe would wait for its writer.
  int file =
      open(getPath().c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0)
    return std::nullopt;
  std::unique_ptr<llvm::MemoryBuffer> contents = readPrivateFile(file);
  // The time of the last change stands for that of the last use.
  futimens(file, /*times=*/nullptr);
  close(file);
  StringRef bytes = contents ? contents->getBuffer() : "";
  StringRef body = bytes.substr(key.size());
  if (!bytes.starts_with(hashAll({key, body})))
    return std::nullopt;
  return llvm::expectedToOptional(deserializeArtifact(body));
}

/// Removes the oldest files of `shard` until `room` more bytes fit. That takes
/// in the drafts of processes that were killed.
static void makeRoom(StringRef shard, uint64_t room) {
  struct File {
    llvm::sys::TimePoint<> lastUse;
    uint64_t bytes;
    std::string path;
  };
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator file(shard, error, /*follow_symlinks=*/false),
       end;
       !error && file != end; file.increment(error)) {
    StringRef suffix = llvm::sys::path::extension(file->path());
    if (auto status = file->status();
        status && (suffix == ".kernel" || suffix == ".draft"))
      files.push_back({status->getLastModificationTime(),
                       llvm::alignTo(status->getSize() + 1, kDiskBlockBytes),
                       file->path()});
  }
  llvm::sort(files, [](const File &lhs, const File &rhs) {
    return lhs.lastUse > rhs.lastUse;
  });
  for (const File &file : files) {
    room += file.bytes;
    if (room > kMostShardBytes)
      std::ignore = fs::remove(file.path);
  }
}

/// Writing past the process's limit on file sizes would raise a signal.
static bool mayWrite(uint64_t bytes) {
  rlimit limit{};
  return bytes <= kMostShardBytes && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
         bytes <= limit.rlim_cur;
}

void CacheEntry::write(const Artifact &artifact) const {
  std::string body = serializeArtifact(artifact);
  std::string bytes = hashAll({key, body}) + body;
  if (!mayWrite(bytes.size()) ||
      fs::create_directories(root, /*IgnoreExisting=*/true, fs::owner_all) ||
      !isPrivateFolder(root) ||
      fs::create_directory(getShard(), /*IgnoreExisting=*/true,
                           fs::owner_all) ||
      !hasPrivateFolders())
    return;
  makeRoom(getShard(), bytes.size());

  // Renaming a whole draft is atomic. LLVM's `TempFile` would do the same, but
  // installs signal handlers in the host's process.
  auto now = std::chrono::system_clock::now().time_since_epoch().count();
  std::string draft = llvm::formatv("{0}/{1}-{2}.draft", getShard(),
                                    llvm::sys::Process::getProcessId(), now);
  int file = -1;
  if (fs::openFileForWrite(draft, file, fs::CD_CreateNew, fs::OF_None,
                           fs::owner_write | fs::all_read))
    return;
  llvm::raw_fd_ostream stream(file, /*shouldClose=*/true);
  stream << bytes;
  stream.close();
  if (stream.has_error() || fs::rename(draft, getPath()))
    std::ignore = fs::remove(draft);
  // A stream that is destroyed with an error ends the process.
  stream.clear_error();
}

} // namespace mlir::pool
