#include "io/text/find_header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/text/headings.h"
#include "io/text/weights.h"

namespace warpwalk {
namespace {

constexpr std::size_t kMostTitleLines = 10;

/// Whether these are the columns of one of warpwalk's tables of results, perhaps among others.
bool is_result_header(const Row& row) {
  static const std::vector<Row> tables{{"node", "neighbor"},
                                       {"node", "recommended"},
                                       {"node", "cluster"},
                                       {"source", "target", "score"},
                                       {"query", "head", "relation", "tail"}};
  const auto is_there = [&](const std::string& name) { return std::ranges::count(row, name) > 0; };
  return std::ranges::any_of(
      tables, [&](const Row& names) { return std::ranges::all_of(names, is_there); });
}

class HeaderFinder {
 public:
  HeaderFinder(const TableLayout& layout, const TableRequest& request)
      : layout_(layout),
        request_(request),
        rows_(layout.sample),
        searched_(std::min(rows_.size(), kMostTitleLines + 1)) {}

  std::optional<std::size_t> by_names() const {
    for (std::size_t index = 0; index < searched_; ++index) {
      const Row& row = rows_[index];
      const bool fits = (index == 0 || row.size() + 1 >= layout_.width) &&
                        filled(row) <= std::max(layout_.width, rows_.back().size());
      // "u v" above "v w" is an edge, but a spreadsheet's "target" may also be a node.
      const bool spreadsheet = index == 0 && layout_.dialect.delimiter != ' ' && row[0].size() > 1;
      if (fits && has_known_names(row) && recurring_names(index) < (spreadsheet ? 2U : 1U))
        return index;
      if (has_data_shape(row) && (recurring_names(index) > 0 || is_number(row[0]))) break;
    }
    return std::nullopt;
  }

  /// The last comment above the table, if it names the columns.
  std::optional<Row> in_comment() const {
    if (layout_.preamble.empty()) return std::nullopt;
    Dialect dialect = layout_.dialect;
    dialect.quotes = false;
    RowScanner line(trim(std::string_view(layout_.preamble.back()).substr(1)), dialect);
    if (!line.next()) return std::nullopt;
    Row row(line.fields().begin(), line.fields().end());
    if (row.size() != layout_.width || !has_known_names(row)) return std::nullopt;
    return row;
  }

  std::optional<std::size_t> by_shape() const {
    std::size_t index = 0;
    while (index + 1 < searched_ && !has_data_shape(rows_[index]) && !heads_row_names(index))
      ++index;
    // A header that the user vouches for may be short, but it is no row of data.
    const bool is_data = recurring_names(index) > 0 || std::ranges::any_of(rows_[index], is_number);
    if (request_.header == true && index > 0 && is_data) return index - 1;
    const bool found =
        request_.header == true || heads_row_names(index) || differs_from_data(index);
    return found ? std::optional(index) : std::nullopt;
  }

  /// Throws BadValue if a row above the header would pass for one of those below it.
  void check_title(std::size_t header) const {
    for (std::size_t index = 0; index < header && request_.header != true; ++index) {
      const Row& row = rows_[index];
      bool passes = has_data_shape(row);
      for (std::size_t column = 0; passes && column < layout_.width; ++column)
        passes = is_value(row[column]) || !below(header, column).are_numbers();
      if (!passes) continue;
      throw BadValue(fmt::format("{} could be a title above the header, or data; {}",
                                 in_quotes(fmt::to_string(fmt::join(row, " "))),
                                 request_.has_options ? "pass --header or --no-header"
                                                      : "remove the title, or the header"));
    }
  }

 private:
  std::size_t filled(const Row& row) const { return filled_width(row, layout_.dialect.delimiter); }
  ColumnValues below(std::size_t index, std::size_t column) const {
    // A header may come again further down.
    const auto first = rows_.begin() + static_cast<std::ptrdiff_t>(index) + 1;
    return {{first, std::find(first, rows_.end(), rows_[index])}, column};
  }

  bool has_data_shape(const Row& row) const {
    return filled(row) >= std::min<std::size_t>(layout_.width, 2) && filled(row) <= layout_.width &&
           row.size() >= layout_.width;
  }

  bool has_known_names(const Row& row) const {
    const auto has_one_of = [&](ColumnNames names) { return find_column(row, names).has_value(); };
    const auto has_chosen = [&](const std::string& name) {
      return !name.empty() && !is_number(name) &&
             std::ranges::count(row, normalized(name), normalized) > 0;
    };
    return (!request_.known.empty() && std::ranges::all_of(request_.known, has_one_of)) ||
           std::ranges::any_of(request_.chosen, has_chosen) || is_result_header(row);
  }

  /// How many of the row's first two fields also occur in rows below it that are not its copies.
  std::size_t recurring_names(std::size_t index) const {
    const Row& row = rows_[index];
    const auto recurs = [&](const std::string& name) {
      return !name.empty() &&
             std::ranges::any_of(std::span(rows_).subspan(index), [&](const Row& other) {
               return other != row && std::ranges::count(other, name) > 0;
             });
    };
    return std::ranges::count_if(std::span(row).first(std::min<std::size_t>(row.size(), 2)),
                                 recurs);
  }

  /// R writes a header that is one field short, because the row names have none.
  bool heads_row_names(std::size_t index) const {
    const Row& row = rows_[index];
    if (row.size() + 1 != layout_.width || row.size() < 2 || std::ranges::any_of(row, is_value))
      return false;
    const ColumnValues names = below(index, 0);
    // Words between spaces could as well be a title.
    const bool are_headings = layout_.dialect.delimiter != ' ' || are_twins(row[0], row[1]) ||
                              continues(row[0], row[1]) ||
                              std::ranges::all_of(row, is_usual_heading);
    const bool names_are_ends =
        names.shared_with(below(index, 1)) > below(index, 2).shared_with(below(index, 1));
    return names.all_differ() && (are_headings || (names.count_rows() && !names_are_ends));
  }

  /// Text above numbers, a data frame's nameless index, or a mark that no other row has.
  bool differs_from_data(std::size_t index) const {
    const Row& row = rows_[index];
    if (index + 1 == rows_.size() || row.size() < 2) return false;
    const bool has_number = std::ranges::any_of(row, is_number);
    if (row[0].empty() && row.size() > 2)
      return (row[1] == "0" || !has_number) && !rows_[index + 1][0].empty();
    const auto is_word = [](std::string_view field) { return !is_number(field); };
    if (numbers_columns(row) && layout_.dialect.delimiter != ' ')
      return below(index, 0).all(is_word) && below(index, 1).all(is_word);
    if (has_number || recurring_names(index) > 0) return false;
    if (starts_with_mark(row[0]) && row.size() > 3 && layout_.dialect.delimiter != ' ' &&
        layout_.comments != false)
      return true;
    for (std::size_t column = 0; column < std::min(row.size(), layout_.width); ++column) {
      if (!is_missing(row[column]) && below(index, column).are_numbers()) return true;
    }
    return false;
  }

  const TableLayout& layout_;
  const TableRequest& request_;
  const std::vector<Row>& rows_;
  std::size_t searched_;
};

}  // namespace

bool numbers_columns(const Row& row) {
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (row[column] != fmt::to_string(column)) return false;
  }
  return row.size() > 1;
}

void set_header(TableLayout& layout, Row row) {
  layout.dialect.apostrophes = layout.dialect.delimiter != ' ' && is_result_header(row);
  if (row.size() + 1 == layout.width && layout.values(0).all_differ()) row.insert(row.begin(), "");
  if (starts_with_mark(row[0]) && !layout.is_frame) row[0].erase(0, 1);
  layout.width = std::max(layout.width, filled_width(row, layout.dialect.delimiter));
  row.resize(layout.width);
  const auto is_index = [](const std::string& name) {
    return name.empty() || name.starts_with("Unnamed: ") || name == "index";
  };
  while (layout.first_column + 2 < row.size() && is_index(row[layout.first_column]))
    ++layout.first_column;
  layout.header = std::move(row);
}

std::size_t take_header(TableLayout& layout, const TableRequest& request) {
  if (request.header == false) return 0;
  const HeaderFinder finder(layout, request);
  std::optional<std::size_t> index = finder.by_names();
  if (const auto commented = index ? std::nullopt : finder.in_comment()) {
    const std::string& first = layout.sample[0][0];
    if (!starts_with_mark(first) || first.substr(1) != (*commented)[0]) {
      layout.header = *commented;
      return 0;
    }
    index = 0;
  }
  if (!index) index = finder.by_shape();
  if (!index) return 0;
  finder.check_title(*index);
  layout.title_lines = *index;
  Row header = std::move(layout.sample[*index]);
  layout.sample.erase(layout.sample.begin(),
                      layout.sample.begin() + static_cast<std::ptrdiff_t>(*index) + 1);
  set_header(layout, std::move(header));
  return *index + 1;
}

}  // namespace warpwalk
