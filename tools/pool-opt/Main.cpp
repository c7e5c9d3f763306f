#include "Tools.h"

int main(int argc, char **argv) { return poolOptMain(argc, argv); }
