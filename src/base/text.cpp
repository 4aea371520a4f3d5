#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/bad_value.h"
#include "warpwalk/memory.h"

namespace warpwalk {

std::optional<double> parse_number(std::string_view field) {
  if (field.starts_with('+')) field.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error == std::errc::invalid_argument || end != field.data() + field.size())
    return std::nullopt;
  return error == std::errc() ? value : std::numeric_limits<double>::infinity();
}

std::optional<std::uint64_t> parse_count(std::string_view field) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error != std::errc() || end != field.data() + field.size()) return std::nullopt;
  return value;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

uint64_t parse_size(const std::string& text) {
  std::string digits = to_lower(text);
  if (digits.ends_with('b')) digits.pop_back();
  const bool binary = digits.ends_with('i');
  if (binary) digits.pop_back();
  const size_t power = digits.empty() ? 0 : std::string_view("kmgt").find(digits.back()) + 1;
  if (power > 0) digits.pop_back();
  const double bytes =
      parse_number(trim(digits)).value_or(0) * std::pow(binary ? 1024 : 1000, power);
  if (!(bytes >= 1 && bytes < 1e18))
    throw InputError(fmt::format("--device-memory is {}, but must be a size such as 8G or 512MiB",
                                 in_quotes(text)));
  return static_cast<uint64_t>(bytes);
}

size_t edit_distance(std::string_view a, std::string_view b, size_t bound) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) >= bound) return bound;
  std::array<size_t, kComparedBytes + 1> row{};
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      diagonal = std::exchange(
          row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
    }
    if (*std::min_element(row.begin(), row.begin() + b.size() + 1) >= bound) return bound;
  }
  return row[b.size()];
}

}  // namespace warpwalk
