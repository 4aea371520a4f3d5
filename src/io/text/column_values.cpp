#include "io/text/column_values.h"

#include <cmath>

#include "base/text.h"
#include "io/text/weights.h"

namespace warpwalk {

bool is_number(std::string_view field) { return parse_with_comma(field).has_value(); }

bool is_value(std::string_view field) { return is_number(field) || is_missing(field); }

bool is_fraction(std::string_view field) {
  const double value = parse_with_comma(field).value_or(0);
  return value != std::floor(value);
}

bool is_time(std::string_view field) {
  if (const auto value = parse_number(field))
    return *value >= 3e8 || (field.size() == 8 && *value >= 19000101 && *value <= 21001231);
  const std::string_view date = field.substr(0, field.find_first_of(" T"));
  return date.size() >= 6 && date.size() <= 10 &&
         date.find_first_not_of("0123456789-/.") == std::string_view::npos &&
         std::ranges::count_if(date, [](char c) { return c < '0'; }) == 2;
}

ColumnValues::ColumnValues(std::span<const Row> rows, std::size_t column) {
  for (const Row& row : rows) {
    if (column < row.size() && !is_missing(row[column])) values_.emplace_back(row[column]);
  }
  distinct_.insert(values_.begin(), values_.end());
}

std::size_t ColumnValues::shared_with(const ColumnValues& other) const {
  return std::ranges::count_if(
      distinct_, [&](std::string_view value) { return other.distinct_.contains(value); });
}

bool ColumnValues::rise() const {
  return all([](std::string_view value) { return parse_count(value).has_value(); }) &&
         std::ranges::is_sorted(values_, {}, parse_count);
}

bool ColumnValues::count_rows() const {
  return rise() && all_differ() && parse_count(values_.front()) < 2U &&
         *parse_count(values_.back()) - *parse_count(values_.front()) + 1 == values_.size();
}

}  // namespace warpwalk
