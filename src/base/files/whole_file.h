// A binary file's bytes, all at once.
#pragma once

#include <string>

#include "base/files/input.h"
#include "warpwalk/array.h"

namespace warpwalk {

/// Costs no memory, but the bytes change if another program writes to the file, and touching them
/// ends the process if it has cut the file short. So they serve only within one call, and never
/// reach a result. Throws InputError.
Array<char> map_file(const std::string& path);

/// The process's own copy: in memory, or under TMPDIR if it would take over half of what is left.
Array<char> copy_file(const std::string& path);
/// The same for an input that may be a pipe or compressed, and of which nothing has been skipped.
Array<char> copy_file(Input& input);

}  // namespace warpwalk
