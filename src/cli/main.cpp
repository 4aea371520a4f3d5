#include "cli/command.h"

int main(int argc, char** argv) { return warpwalk::cli::run(argc, argv); }
