/* Calls `pool_f(context)` of an x86-64 object file, as if on another CPU.
 *
 * The test has replaced each `cpuid` of the object by `int3; nop`, and each
 * `xgetbv` by `ud2; nop`. The handlers here answer from the arguments: the last
 * leaf, ECX of leaf 1, EBX of leaf 7, ECX of leaf 0x80000001, and XCR0. */

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <ucontext.h>

enum { LastLeaf, Leaf1Ecx, Leaf7Ebx, ExtendedEcx, Xcr0, Answers };
enum { HasXgetbv = 1 << 27 };

static uint32_t answers[Answers];

int pool_f(void *context); // NOLINT(readability-identifier-naming)

static void answerCpuid(int signal, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  uint32_t leaf = registers[REG_RAX], subleaf = registers[REG_RCX];
  registers[REG_RAX] = leaf == 0 ? answers[LastLeaf] : 0;
  registers[REG_RBX] = leaf == 7 && subleaf == 0 ? answers[Leaf7Ebx] : 0;
  registers[REG_RCX] = leaf == 1            ? answers[Leaf1Ecx]
                       : leaf == 0x80000001 ? answers[ExtendedEcx]
                                            : 0;
  registers[REG_RDX] = 0;
}

static void answerXgetbv(int signal, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  if (!(answers[Leaf1Ecx] & HasXgetbv))
    abort();
  registers[REG_RAX] = answers[Xcr0];
  registers[REG_RDX] = 0;
  registers[REG_RIP] += 2;
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc && i <= Answers; ++i)
    answers[i - 1] = strtoul(argv[i], NULL, 0);
  struct sigaction action = {.sa_flags = SA_SIGINFO};
  action.sa_sigaction = answerCpuid;
  sigaction(SIGTRAP, &action, NULL);
  action.sa_sigaction = answerXgetbv;
  if (argc > 1)
    sigaction(SIGILL, &action, NULL);
  return pool_f(NULL);
}
