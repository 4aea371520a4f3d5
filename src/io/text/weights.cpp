#include "io/text/weights.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "graph/builder.h"
#include "io/text/rows.h"

namespace warpwalk {
namespace {

bool could_be_thousands(std::string_view field) {
  const std::size_t comma = field.find(',');
  return comma >= 1 && comma <= 3 && field.size() == comma + 4 && field[0] != '0';
}

}  // namespace

std::optional<double> parse_with_comma(std::string_view field) {
  std::string pointed(field);
  std::ranges::replace(pointed, ',', '.');
  return parse_number(pointed);
}

bool DecimalMark::proves_comma(std::string_view field) {
  return field.find(',') != std::string_view::npos && !could_be_thousands(field) &&
         parse_with_comma(field);
}

std::optional<double> DecimalMark::parse(std::string_view field) const {
  if (mark != ',') {
    if (const auto value = parse_number(field)) return value;
  }
  if (mark != 0) {
    // The other mark can only group thousands.
    std::string digits(field);
    const char group = mark == ',' ? '.' : ',';
    for (std::size_t at = 0; (at = digits.find(group, at)) != std::string::npos;) {
      const std::size_t end = std::min(digits.find_first_of(".,", at + 1), digits.size());
      if (end != at + 4 || digits[0] == '0') {
        throw BadValue(fmt::format("{} does not have the decimal mark '{}' of the other weights",
                                   in_quotes(field), mark));
      }
      digits.erase(at, 1);
    }
    return parse_with_comma(digits);
  }
  const auto value = parse_with_comma(field);
  if (value && could_be_thousands(field)) {
    throw BadValue(
        fmt::format("the comma in {} could mark decimals or thousands; pass "
                    "--decimal comma or --decimal point",
                    in_quotes(field)));
  }
  return value;
}

bool is_missing(std::string_view field) {
  constexpr std::array<std::string_view, 10> kMarks{"",    "na",   "n/a",  "#n/a", "<na>",
                                                    "nan", "null", "none", "-",    "?"};
  return field.size() < 5 && std::ranges::count(kMarks, to_lower(field)) > 0;
}

float parse_weight(std::string_view field, DecimalMark decimal) {
  const auto value = decimal.parse(field);
  if (value) return checked_weight(*value);
  if (is_missing(field))
    throw BadValue(
        "the weight is missing; --missing-weight 1 fills it in, and --unweighted ignores weights");
  throw BadValue(
      fmt::format("the weight {} is not a number; --unweighted ignores weights", in_quotes(field)));
}

std::optional<float> parse_weight_if_any(std::string_view field, const ReadOptions& options) {
  if (options.missing_weight && is_missing(field)) return std::nullopt;
  return parse_weight(field);
}

std::optional<std::size_t> weight_rank(std::string_view name, const ReadOptions& options) {
  std::string lower = to_lower(name);
  if (!options.weight.empty())
    return lower == to_lower(options.weight) ? std::optional(0U) : std::nullopt;
  std::erase(lower, '_');
  const auto* found = std::ranges::find(kWeightNames, lower);
  if (found == kWeightNames.end()) return std::nullopt;
  return found - kWeightNames.begin();
}

std::optional<std::string_view> dictionary_value(std::string_view dictionary,
                                                 std::string_view key) {
  if (!dictionary.starts_with('{') || !dictionary.ends_with('}')) {
    throw BadValue(fmt::format("{} is not a whole dictionary", in_quotes(dictionary)));
  }
  int depth = 0;
  char quote = 0;
  std::size_t start = 1;
  bool wanted = false;
  for (std::size_t at = 1; at < dictionary.size(); ++at) {
    const char c = dictionary[at];
    const std::string_view piece = trim(dictionary.substr(start, at - start));
    if (quote != 0) {
      at += c == '\\' ? 1 : 0;
      quote = c == quote ? '\0' : quote;
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else if (depth == 0 && c == ':') {
      wanted =
          piece.size() == key.size() + 2 && to_lower(piece.substr(1, key.size())) == to_lower(key);
      start = at + 1;
    } else if (depth == 0 && (c == ',' || c == '}')) {
      // NumPy 2 prints np.float64(0.5).
      const std::size_t open = piece.find_first_of("('\"");
      if (wanted && open == std::string_view::npos) return piece;
      if (wanted) return piece.substr(open + 1, piece.size() - open - 2);
      start = at + 1;
    } else {
      depth +=
          (c == '(' || c == '[' || c == '{' ? 1 : 0) - (c == ')' || c == ']' || c == '}' ? 1 : 0);
    }
  }
  return std::nullopt;
}

}  // namespace warpwalk
