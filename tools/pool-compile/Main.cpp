#include "Tools.h"

int main(int argc, char **argv) { return poolCompileMain(argc, argv); }
