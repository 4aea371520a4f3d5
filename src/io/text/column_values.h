// What the first rows of a table show about one of its columns.
#pragma once

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpwalk {

using Row = std::vector<std::string>;

/// A number, with either decimal mark.
bool is_number(std::string_view field);
/// A number, or the mark of a missing one.
bool is_value(std::string_view field);
bool is_fraction(std::string_view field);
/// A date, as text or as a number such as 20240131, or a Unix time.
bool is_time(std::string_view field);

/// It points into the rows. Missing values are left out.
class ColumnValues {
 public:
  ColumnValues(std::span<const Row> rows, std::size_t column);

  std::span<const std::string_view> values() const { return values_; }
  std::size_t distinct() const { return distinct_.size(); }
  bool all_differ() const { return !values_.empty() && distinct() == values_.size(); }
  /// How many distinct values the other column has too.
  std::size_t shared_with(const ColumnValues& other) const;

  /// False if there is no value.
  template <class Test>
  bool all(Test test) const {
    return !values_.empty() && std::ranges::all_of(values_, test);
  }
  bool are_numbers() const { return all(is_number); }
  bool are_fractions() const { return are_numbers() && std::ranges::any_of(values_, is_fraction); }
  /// Whether they are whole numbers that never fall.
  bool rise() const;
  /// Whether they go up in ones, from 0 or 1.
  bool count_rows() const;

 private:
  std::vector<std::string_view> values_;
  std::set<std::string_view> distinct_;
};

}  // namespace warpwalk
