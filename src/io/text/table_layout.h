// How a table is written: its delimiter, comments, title and header.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/text/column_values.h"
#include "io/text/rows.h"
#include "io/text/weights.h"

namespace warpwalk {

/// Names that a kind of column goes by, as `normalized` gives them; the likeliest first.
using ColumnNames = std::span<const std::string_view>;

inline constexpr std::array<std::string_view, 9> kNodeNames{
    "id", "node", "nodeid", "name", "nodename", "ids", "nodes", "vertex", "entity"};

/// What a reader knows about its table beforehand.
struct TableRequest {
  std::vector<ColumnNames> known;   ///< A row with a name from each of these is a header.
  std::vector<std::string> chosen;  ///< So is a row with a name that the user gave to an option.
  std::string delimiter;
  std::optional<bool> header;
  std::optional<bool> comments;
  bool has_options = false;  ///< Whether the user can set the three above, and so be asked to.

  template <class Options>
  static TableRequest with(const Options& options, std::vector<ColumnNames> known,
                           std::vector<std::string> chosen) {
    return {std::move(known), std::move(chosen), options.delimiter,
            options.header,   options.comments,  true};
  }
};

struct TableLayout {
  Dialect dialect;
  std::vector<std::string> preamble;  ///< The comment lines above the first row.
  Row header;                         ///< Empty if there is none.
  std::vector<Row> sample;            ///< The first rows of data.
  bool sample_is_all = false;
  std::uint64_t first_line = 0;  ///< Of the first row of data.
  std::size_t width = 0;
  std::size_t first_column = 0;  ///< 1 after a data frame's index.
  std::size_t title_lines = 0;
  /// Whether lines that start with # or % are comments; unset where each line must show it.
  std::optional<bool> comments;
  bool has_options = false;
  bool is_frame = false;  ///< A frame's columns go by their names, even if those are numbers.

  /// Whether the header says more than a column's place, as 0, 1, 2 or V1, V2, V3 do not.
  bool names_columns() const;
  /// The column with one of these names.
  std::optional<std::size_t> find(ColumnNames names) const;
  /// The column that the user gave to `option`, by name or by number from 1. Throws BadValue.
  std::size_t choose(std::string_view option, const std::string& name_or_number) const;
  ColumnValues values(std::size_t column) const { return {sample, column}; }
  /// Of the numbers in `count` columns from `first` on. `option` is --decimal, or empty.
  DecimalMark decimal_mark(const std::string& option, std::size_t first, std::size_t count) const;

  std::string column_label(std::size_t column) const;
  /// What the user can give to an option to choose the column.
  std::string argument(std::size_t column) const;
  /// Their names, or else their values in the first row.
  std::string list_columns() const;
  /// The same as a clause: "the columns are" or "the first row is", and the list.
  std::string present_columns() const;
  std::string describe() const;

  /// Whether the scanner's row is data: not a comment, and not the header again. Throws BadValue
  /// if it could be either a comment or data.
  bool holds_data(RowScanner& rows) const;
  /// Throws BadValue for a row that is cut short or too long. `needed` columns are used.
  void check_width(std::span<const std::string_view> fields, std::size_t needed) const {
    if (fields.size() != width) check_odd_width(fields, needed);
  }

 private:
  void check_odd_width(std::span<const std::string_view> fields, std::size_t needed) const;
};

/// Works the layout out from the first rows, and leaves `input` at the first row of data.
TableLayout read_layout(Input& input, const TableRequest& request);

/// The same for rows in memory. With no `header`, the first row may turn out to be one.
TableLayout layout_of(Row header, std::vector<Row> rows, bool all_rows,
                      const TableRequest& request);

std::optional<std::size_t> find_column(const Row& header, ColumnNames names);

inline constexpr std::string_view kCommentMarks = "#%";

inline bool starts_with_mark(std::string_view field) {
  return field.size() > 1 && kCommentMarks.find(field[0]) != std::string_view::npos;
}

/// "# text" and "####" are comments wherever they stand; "#text" may be a name.
inline bool is_plain_comment(std::string_view line) {
  return line.size() < 2 || line[1] == ' ' || line[1] == line[0] || line[1] == '!';
}

/// Without empty fields at the end, or a comment after the data.
template <class Fields>
std::size_t filled_width(const Fields& fields, char delimiter) {
  std::size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) --width;
  for (std::size_t i = 2; i < width && delimiter == ' '; ++i) {
    if (fields[i].starts_with('#')) return i;
  }
  return width;
}

/// The first line of an edge list that `write_graph` wrote.
inline constexpr std::string_view kEdgeListBanner = "# warpwalk edge list:";
/// In that line, if some name stands after an apostrophe.
inline constexpr std::string_view kApostropheNotice = "formulas after an apostrophe, ";

}  // namespace warpwalk
