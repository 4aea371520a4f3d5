#pragma once

#include <array>
#include <optional>

#include "io/text/rows.h"

namespace warpwalk {

using NamedTriple = std::array<std::string_view, 3>;

/// The scanner's row as a line of N-Triples or N-Quads, whose graph is set aside. Nothing if its
/// object is a literal. Throws BadValue.
std::optional<NamedTriple> parse_statement(RowScanner& rows);

}  // namespace warpwalk
