#pragma once

#include <string>
#include <string_view>

#include "io/text/rows.h"

namespace warpwalk {

/// The delimiter that --delimiter names. Throws InputError.
char parse_delimiter(const std::string& option);

/// The delimiter that splits the first rows of `head` evenly. Throws BadValue if two do and
/// nothing tells them apart; `has_option` says whether --delimiter could.
char detect_delimiter(std::string_view head, Dialect dialect, const std::string& extension,
                      bool has_option = true);

std::string delimiter_name(char delimiter);

}  // namespace warpwalk
