// The tools as functions, so that in the wheel they can share one library with
// the JIT.

#ifndef POOL_TOOLS_TOOLS_H
#define POOL_TOOLS_TOOLS_H

extern "C" {
__attribute__((visibility("default"))) int poolOptMain(int argc, char **argv);
__attribute__((visibility("default"))) int poolCompileMain(int argc,
                                                           char **argv);
}

#endif // POOL_TOOLS_TOOLS_H
