// Graph formats that we know and do not read. Each refusal names the format and a way out.
#pragma once

#include <string>
#include <string_view>

namespace warpwalk {

/// `head` is the start of a file, in lower case. Throws BadValue.
void refuse_foreign_text(std::string_view head, const std::string& extension);

/// Throws InputError for a folder of the Open Graph Benchmark, or its edges of several graphs.
void refuse_ogb(const std::string& path);

}  // namespace warpwalk
