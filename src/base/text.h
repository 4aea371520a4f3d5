// Numbers and words as people type them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpwalk {

/// A number that fills the field, NaN and infinity included.
std::optional<double> parse_number(std::string_view field);
std::optional<std::uint64_t> parse_count(std::string_view field);

std::string to_lower(std::string_view text);

/// Without the spaces, tabs and line ends around it.
inline std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

inline constexpr std::size_t kComparedBytes = 64;

/// Levenshtein's distance, or `bound` once it cannot be less. `b` has at most kComparedBytes.
std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t bound);

}  // namespace warpwalk
