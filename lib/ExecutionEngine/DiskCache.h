// Keeps compiled artifacts in a folder that many processes may share.
//
// An entry holds code that will be run, so only files and folders that nobody
// else may write are used. Whatever goes wrong counts as a missing entry.

#ifndef POOL_LIB_EXECUTIONENGINE_DISKCACHE_H
#define POOL_LIB_EXECUTIONENGINE_DISKCACHE_H

#include "Target/Artifact/Artifact.h"

namespace mlir::pool {

/// The place of one artifact in the cache.
class CacheEntry {
public:
  /// `inputs` must hold all that decides the artifact, besides the build of the
  /// compiler. Returns nothing if the cache is off.
  static std::optional<CacheEntry> locate(ArrayRef<StringRef> inputs);

  std::optional<Artifact> read() const;
  /// May remove the entries that were used longest ago.
  void write(const Artifact &artifact) const;

private:
  CacheEntry(std::string root, std::string key)
      : root(std::move(root)), key(std::move(key)) {}

  /// Entries are spread over 16 folders, each with its share of the limit on
  /// the size. A write then has to list only one of them.
  std::string getShard() const { return root + "/kernels-" + key.front(); }
  std::string getPath() const { return getShard() + "/" + key + ".kernel"; }
  bool hasPrivateFolders() const;

  std::string root;
  /// A hash in hexadecimal digits. The file starts with a hash of this and its
  /// artifact, so that another entry's artifact is not used.
  std::string key;
};

} // namespace mlir::pool

#endif // POOL_LIB_EXECUTIONENGINE_DISKCACHE_H
