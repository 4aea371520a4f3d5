#include "io/text/table_layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "io/text/delimiter.h"
#include "io/text/headings.h"

namespace warpwalk {

std::optional<std::size_t> find_column(const Row& header, ColumnNames names) {
  Row plain(header.size());
  std::ranges::transform(header, plain.begin(), normalized);
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(plain, name);
    if (found != plain.end()) return found - plain.begin();
  }
  return std::nullopt;
}

bool TableLayout::names_columns() const {
  if (header.empty()) return false;
  // Two numbered columns, such as node1 and node2, are a pair.
  if (first_column + 3 > header.size() ||
      std::isalpha(
          static_cast<unsigned char>(header.back().empty() ? 'x' : header.back().back())) != 0)
    return true;
  for (std::size_t column = first_column; column + 1 < header.size(); ++column) {
    if (!continues(header[column], header[column + 1])) return true;
  }
  return false;
}

std::optional<std::size_t> TableLayout::find(ColumnNames names) const {
  return find_column(header, names);
}

std::size_t TableLayout::choose(std::string_view option, const std::string& name_or_number) const {
  if (const auto number = parse_count(name_or_number); number && *number >= 1 && *number <= width) {
    return *number - 1;
  }
  auto found = std::ranges::find(header, name_or_number);
  if (found == header.end())
    found = std::ranges::find(header, normalized(name_or_number), normalized);
  if (found != header.end()) return found - header.begin();
  throw BadValue(fmt::format("{} {} is not a column; they are numbered 1 to {}{}", option,
                             in_quotes(name_or_number), width,
                             header.empty() ? "" : " and named " + list_columns()));
}

DecimalMark TableLayout::decimal_mark(const std::string& option, std::size_t first,
                                      std::size_t count) const {
  if (!option.empty()) return {option == "comma" ? ',' : '.'};
  bool has_point = false;
  bool has_comma = false;
  for (const Row& row : sample) {
    for (std::size_t column = first; column < std::min(first + count, row.size()); ++column) {
      if (DecimalMark::proves_comma(row[column])) return {','};
      has_point |= row[column].find('.') != std::string::npos;
      has_comma |= row[column].find(',') != std::string::npos;
    }
  }
  return {dialect.delimiter == ';' && has_comma && !has_point ? ',' : '\0'};
}

std::string TableLayout::column_label(std::size_t column) const {
  return header.empty() || header[column].empty() ? fmt::format("column {}", column + 1)
                                                  : in_quotes(header[column]);
}

std::string TableLayout::argument(std::size_t column) const {
  if (is_frame) return in_quotes(header[column]);
  // A name is offered only if any shell takes it as it is.
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const bool by_name = !header.empty() && !header[column].empty() && !is_number(header[column]) &&
                       std::ranges::all_of(header[column], is_plain) &&
                       std::ranges::count(header, header[column]) == 1;
  return by_name ? header[column] : fmt::to_string(column + 1);
}

std::string TableLayout::list_columns() const {
  constexpr std::size_t kMostListed = 20;
  const Row& shown = header.empty() ? sample[0] : header;
  Row listed;
  for (std::size_t column = 0; column < std::min(shown.size(), kMostListed); ++column)
    listed.push_back(in_quotes(shown[column]));
  return fmt::format("{}{}", fmt::join(listed, ", "),
                     shown.size() > kMostListed ? " and more" : "");
}

std::string TableLayout::present_columns() const {
  return (header.empty() ? "the first row is " : "the columns are ") + list_columns();
}

std::string TableLayout::describe() const {
  return fmt::format("split at {}{}, {}{}", delimiter_name(dialect.delimiter),
                     dialect.delimiter == kDoubleColon ? "" : "s",
                     header.empty() ? "no header" : "with a header",
                     title_lines > 0 ? fmt::format(" under {} title lines", title_lines) : "");
}

bool TableLayout::holds_data(RowScanner& rows) const {
  if (rows.marked()) {
    if (comments == true || is_plain_comment(rows.text())) return false;
    rows.split_marked();
    const auto fields = rows.fields();
    if (!header.empty() && !fields.empty() && fields[0].substr(1) == header[0]) return false;
    if (comments == false) return true;
    if (filled_width(fields, dialect.delimiter) != width) return false;
    if (width > 1 && starts_with_mark(fields[1])) return true;
    throw BadValue(fmt::format(
        "{} could be a comment or data; {}", in_quotes(rows.text()),
        has_options ? "pass --comments or --no-comments"
                    : "put a space after the mark of a comment, or quotes around a name"));
  }
  return header.empty() || !std::ranges::equal(rows.fields(), header);
}

void TableLayout::check_odd_width(std::span<const std::string_view> fields,
                                  std::size_t needed) const {
  const std::size_t filled = filled_width(fields, dialect.delimiter);
  if (fields.size() > width ? filled <= width : !header.empty() && fields.size() > needed) return;
  throw BadValue(fmt::format(
      "the line has {} field{}, but the table has {}; {}", filled, filled == 1 ? "" : "s", width,
      filled < width ? "it may be cut short" : "a name that holds the delimiter needs quotes"));
}

}  // namespace warpwalk
