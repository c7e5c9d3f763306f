// Each machine, and each variant within an object file, gets its own vector instructions.

// DEFINE: %{flags} =
// DEFINE: %{disassemble} = rm -rf %t && pool-compile %examples/stem.mlir --target cpu %{flags} -o %t \
// DEFINE:   && llvm-objdump -d --no-show-raw-insn %t/stem.o

// REDEFINE: %{flags} = --triple aarch64-linux-gnu
// RUN: %{disassemble} | FileCheck %s --check-prefix=LINUX-ARM
// LINUX-ARM: elf64-littleaarch64
// LINUX-ARM: fmax v{{[0-9]+}}.4s

// REDEFINE: %{flags} = --triple arm64-apple-macos --cpu apple-m1
// RUN: %{disassemble} | FileCheck %s --check-prefix=MAC
// MAC: mach-o arm64
// MAC: fmax.4s

// REDEFINE: %{flags} = --triple x86_64-pc-windows-msvc --cpu x86-64-v3
// RUN: %{disassemble} | FileCheck %s --check-prefix=WINDOWS --implicit-check-not=%zmm
// WINDOWS: coff-x86-64
// WINDOWS: %ymm

// REDEFINE: %{flags} = --triple x86_64-linux-gnu --cpu znver4
// RUN: %{disassemble} | FileCheck %s --check-prefix=ZEN
// ZEN: %zmm

// The default object has its variants from the most capable down, and then the code that they
// share. Neither the last variant nor the shared code has an AVX instruction, which starts with v.

// REDEFINE: %{flags} = --triple x86_64-linux-gnu
// RUN: %{disassemble} > %t.s
// RUN: FileCheck %s --input-file %t.s --check-prefix=USES
// USES-LABEL: <pool.sizes.0.x86-64-v4>:
// USES:         %zmm
// USES-LABEL: <pool.sizes.0.x86-64-v3>:
// USES:         %ymm
// USES-LABEL: <pool.sizes.0.x86-64>:
// USES:         maxps {{.*}}%xmm
// USES-LABEL: <pool.choose_variant>:
// USES:         cpuid

// RUN: FileCheck %s --input-file %t.s --check-prefix=AVOIDS
// AVOIDS:     <pool.sizes.0.x86-64-v3>:
// AVOIDS-NOT:   %zmm
// AVOIDS:     <pool.sizes.0.x86-64>:
// AVOIDS-NOT:   {{: +[[:space:]]v[a-z]|%[yz]mm}}
