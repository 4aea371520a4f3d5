#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "warpwalk/graph.h"

namespace warpwalk {

/// What a weight's column or attribute may be called, the likeliest first.
inline constexpr std::array<std::string_view, 10> kWeightNames{
    "weight", "weights", "edgeweight", "combinedscore", "w",
    "wt",     "value",   "score",      "strength",      "count"};

/// The decimal mark of a column: a point, a comma, or zero while neither is certain.
struct DecimalMark {
  char mark = 0;

  /// Nothing if the field is no number. Throws BadValue if "1,234" could be read in two ways.
  std::optional<double> parse(std::string_view field) const;
  /// Whether the field can only hold a decimal comma.
  static bool proves_comma(std::string_view field);
};

/// A number whose decimal mark is a point or a comma.
std::optional<double> parse_with_comma(std::string_view field);

/// Whether the field is empty, or is how some program writes a value that is not there.
bool is_missing(std::string_view field);

/// Throws BadValue unless the field is a weight.
float parse_weight(std::string_view field, DecimalMark decimal = {});

/// Nothing for a weight that is missing, if the options say what it then is.
std::optional<float> parse_weight_if_any(std::string_view field, const ReadOptions& options);

/// How strongly an attribute's name says that it is the weight: lower is stronger, and nothing is
/// not at all. Under --weight, only that name counts.
std::optional<std::size_t> weight_rank(std::string_view name, const ReadOptions& options);

/// The value under `key` in a dictionary as Python prints it, if it is there.
std::optional<std::string_view> dictionary_value(std::string_view dictionary, std::string_view key);

}  // namespace warpwalk
