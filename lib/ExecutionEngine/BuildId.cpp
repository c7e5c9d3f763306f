#include "ExecutionEngine/BuildId.h"

#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/TargetParser/Host.h"

#ifdef __linux__
#include <link.h>
#endif

namespace mlir::pool {

#ifdef __linux__

/// The GNU build ID among the ELF notes `notes`, or an empty string.
static StringRef findBuildIdNote(StringRef notes, uint64_t alignment) {
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    const auto *note = reinterpret_cast<const ElfW(Nhdr) *>(notes.data());
    uint64_t start = llvm::alignTo(sizeof(*note) + note->n_namesz, alignment);
    if (note->n_type == NT_GNU_BUILD_ID &&
        notes.substr(sizeof(*note)).starts_with("GNU"))
      return notes.substr(start, note->n_descsz);
    notes = notes.substr(llvm::alignTo(start + note->n_descsz, alignment));
  }
  return "";
}

/// The build ID of the library that holds `address`. It is read from memory,
/// since an upgrade may have replaced the library's file.
static StringRef findBuildIdOf(uintptr_t address) {
  struct Search {
    uintptr_t address;
    StringRef found;
  } search = {address, ""};
  auto visit = [](dl_phdr_info *library, size_t, void *data) -> int {
    auto &[wanted, found] = *static_cast<Search *>(data);
    bool holdsAddress = false;
    StringRef id;
    for (const auto &segment :
         ArrayRef(library->dlpi_phdr, library->dlpi_phnum)) {
      uintptr_t start = library->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD)
        holdsAddress |= wanted - start < segment.p_memsz;
      else if (segment.p_type == PT_NOTE && id.empty())
        id = findBuildIdNote(
            {llvm::bit_cast<const char *>(start), segment.p_memsz},
            std::max<uint64_t>(segment.p_align, 4));
    }
    if (holdsAddress)
      found = id;
    return holdsAddress;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

#else

static StringRef findBuildIdOf(uintptr_t) { return ""; }

#endif

const std::string &getBuildId() {
  static const std::string all = [] {
    std::string ids;
    for (uintptr_t function :
         {llvm::bit_cast<uintptr_t>(&getBuildId),
          llvm::bit_cast<uintptr_t>(&registerMLIRContextCLOptions),
          llvm::bit_cast<uintptr_t>(&llvm::sys::getProcessTriple)}) {
      StringRef id = findBuildIdOf(function);
      if (id.empty())
        return std::string();
      ids += id;
    }
    return ids;
  }();
  return all;
}

} // namespace mlir::pool
