/* Calls `pool_f` of the shared library that its argument names, on any machine.
 *
 * Standard input has a count, and then for each argument two 64-bit words: 0
 * and a value, or 1 and a number of bytes that follow. Each array ends at a
 * guard page. All go to standard output after the call. */

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MaxWords = 32 };

#define EIGHT(x) x, x, x, x, x, x, x, x
#define EIGHT_OF(w)                                                            \
  (w)[0], (w)[1], (w)[2], (w)[3], (w)[4], (w)[5], (w)[6], (w)[7]
typedef int (*Function)(EIGHT(int64_t), EIGHT(int64_t), EIGHT(int64_t),
                        EIGHT(int64_t));

static void readAll(void *data, size_t bytes) {
  if (fread(data, 1, bytes, stdin) != bytes)
    abort();
}

static char *allocateGuarded(size_t bytes) {
  size_t page = sysconf(_SC_PAGESIZE), room = (bytes + page - 1) / page * page;
  char *memory = mmap(NULL, room + page, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory + room, page, PROT_NONE) != 0)
    abort();
  return memory + room - bytes;
}

int main(int argc, char **argv) {
  void *library = dlopen(argv[argc - 1], RTLD_NOW);
  if (!library) {
    fprintf(stderr, "%s\n", dlerror());
    return 2;
  }
  int64_t count = 0, words[MaxWords] = {0}, bytes[MaxWords] = {0};
  char *arrays[MaxWords] = {0};
  readAll(&count, sizeof(count));
  for (int64_t i = 0; i < count && i < MaxWords; ++i) {
    int64_t header[2];
    readAll(header, sizeof(header));
    words[i] = header[1];
    if (header[0] == 0)
      continue;
    bytes[i] = header[1];
    arrays[i] = allocateGuarded(bytes[i]);
    readAll(arrays[i], bytes[i]);
    words[i] = (intptr_t)arrays[i];
  }
  struct {
    void *parallelFor, *pool;
    char message[256];
  } context = {0};
  if (count < MaxWords)
    words[count] = (intptr_t)&context;
  int status = ((Function)dlsym(library, "pool_f"))(
      EIGHT_OF(words), EIGHT_OF(words + 8), EIGHT_OF(words + 16),
      EIGHT_OF(words + 24));
  for (int i = 0; i < MaxWords; ++i)
    if (arrays[i])
      fwrite(arrays[i], 1, bytes[i], stdout);
  fputs(context.message, stderr);
  return status;
}
