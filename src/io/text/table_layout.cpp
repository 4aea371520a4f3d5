#include "io/text/table_layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/limits.h"
#include "io/text/delimiter.h"

namespace warpwalk {
namespace {

constexpr std::size_t kHeadBytes = 1 << 18;
constexpr std::size_t kSampleRows = 1000;
constexpr std::size_t kMostTitleLines = 10;
constexpr std::string_view kMarks = "#%";

std::string normalized(std::string_view name) {
  std::string plain = to_lower(name);
  std::erase_if(plain, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  return plain;
}

std::optional<std::size_t> find_column(const Row& row, ColumnNames names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(row, name, normalized);
    if (found != row.end()) return found - row.begin();
  }
  return std::nullopt;
}

bool is_number(std::string field) {
  std::ranges::replace(field, ',', '.');
  return parse_number(field).has_value();
}

bool starts_with_mark(std::string_view field) {
  return field.size() > 1 && kMarks.find(field[0]) != std::string_view::npos;
}

/// "# text" and "####" are comments wherever they stand; "#text" may be a name.
bool is_plain_comment(std::string_view line) {
  return line.size() < 2 || line[1] == ' ' || line[1] == line[0] || line[1] == '!';
}

template <class Fields>
std::size_t filled_width(const Fields& fields, char delimiter) {
  std::size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) --width;
  for (std::size_t i = 2; i < width && delimiter == ' '; ++i) {
    if (fields[i].starts_with('#')) return i;  // A comment after the data.
  }
  return width;
}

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

struct SampleRow {
  Row fields;
  std::size_t offset;
  std::uint64_t line;
};

class LayoutReader {
 public:
  LayoutReader(Input& input, const ReadOptions& options,
               std::initializer_list<ColumnNames> required)
      : input_(input), options_(options), required_(required) {}

  TableLayout read() {
    input_.expect_text();
    layout_.comments = options_.comments;
    layout_.dialect.dictionaries = true;
    if (options_.comments != false) layout_.dialect.comment_marks = kMarks;
    read_preamble();
    const std::string_view head = input_.peek_lines(kHeadBytes);
    if (!delimiter_) delimiter_ = detect(head);
    layout_.dialect.delimiter = *delimiter_;
    read_sample(head);
    if (rows_.empty()) return std::move(layout_);
    layout_.width = commonest_width();
    const std::size_t first_data = options_.header == false ? 0 : read_header();
    if (first_data < rows_.size()) {
      input_.skip(rows_[first_data].offset, rows_[first_data].line - input_.line());
    } else {
      input_.skip(sample_end_, sample_end_line_ - input_.line());
    }
    layout_.first_line = input_.line();
    for (std::size_t i = first_data; i < rows_.size(); ++i) {
      layout_.sample.push_back(std::move(rows_[i].fields));
    }
    return std::move(layout_);
  }

 private:
  /// Steps over the plain comments at the top, however many, and Excel's "sep=;".
  void read_preamble() {
    if (!options_.delimiter.empty()) delimiter_ = parse_delimiter(options_.delimiter);
    // The preamble may be longer than one head, so another is read whenever one is used up.
    for (bool head_used_up = true; head_used_up;) {
      const std::string_view head = input_.peek_lines(kHeadBytes);
      RowScanner lines(
          head,
          {.delimiter = ' ', .quotes = false, .comment_marks = layout_.dialect.comment_marks});
      std::size_t offset = 0;
      std::uint64_t count = 0;
      while (true) {
        const bool found_line = lines.next();
        head_used_up = !found_line && !head.empty();
        if (lines.offset() <= offset) break;
        const std::string_view text = lines.text();
        if (text.size() == 5 && text.starts_with("sep=")) {
          delimiter_ = delimiter_.value_or(text[4]);
        } else if (lines.marked() && is_plain_comment(text)) {
          if (text.starts_with(kEdgeListBanner)) return read_banner(lines);
          if (layout_.preamble.size() == kSampleRows) layout_.preamble.pop_back();
          layout_.preamble.emplace_back(text);
        } else if (found_line) {
          break;
        }
        offset = lines.offset();
        count = lines.next_line();
      }
      input_.skip(offset, count);
    }
  }

  void read_banner(const RowScanner& lines) {
    layout_.preamble = {std::string(lines.text())};
    layout_.comments = true;
    layout_.dialect.apostrophes = lines.text().find(kApostropheNotice) != std::string_view::npos;
    options_.header = false;
    for (const char delimiter : {' ', '\t', ','}) {
      if (lines.text().ends_with(delimiter_name(delimiter) + "s")) delimiter_ = delimiter;
    }
    input_.skip(lines.offset(), lines.next_line());
  }

  char detect(std::string_view head) {
    Dialect dialect = layout_.dialect;
    RowScanner lines(head,
                     {.delimiter = ' ', .quotes = false, .comment_marks = dialect.comment_marks});
    bool all_marked = true;
    while (all_marked && lines.next()) all_marked = lines.marked();
    if (all_marked) dialect.comment_marks = {};
    try {
      return detect_delimiter(head, dialect, extension_of(input_.name()));
    } catch (const BadValue& fault) {
      input_.fail(fault.what());
    }
  }

  void read_sample(std::string_view head) {
    RowScanner rows(head, layout_.dialect, input_.is_last(head), head.size(), input_.line());
    std::vector<SampleRow> marked;
    bool marks_in_names = false;
    try {
      while (rows_.size() < kSampleRows && rows.next()) {
        if (rows.marked() && (is_plain_comment(rows.text()) || layout_.comments == true) &&
            !rows_.empty())
          continue;
        if (rows.marked()) rows.split_marked();
        const auto fields = rows.fields();
        if (fields.size() > kMaxColumns) {
          throw BadValue(fmt::format("the row is over the limit of {} columns", kMaxColumns));
        }
        if (rows.marked() && rows_.empty() && marked.size() < kSampleRows) {
          layout_.preamble.emplace_back(rows.text());
        }
        if (rows.marked() && is_plain_comment(rows.text())) continue;
        marks_in_names |= fields.size() > 1 && starts_with_mark(fields[1]) &&
                          rows.text().find('"') == std::string_view::npos;
        std::vector<SampleRow>& kept = rows.marked() ? marked : rows_;
        kept.push_back({{fields.begin(), fields.end()}, rows.row_offset(), rows.line()});
      }
    } catch (const BadValue& fault) {
      input_.fail_at(rows.line(), fault.what());
    }
    sample_end_ = rows.offset();
    sample_end_line_ = rows.next_line();
    if (marks_in_names && !layout_.comments) layout_.comments = false;
    if (layout_.comments == true) {
      // Node lines of our own edge lists come before the first edge, and must not be skipped.
      if (!rows_.empty() && options_.header == false)
        rows_[0] = {rows_[0].fields, 0, input_.line()};
      return;
    }
    // A marked line that has the shape of data stays, for `holds_data` or the header to settle.
    const std::size_t width = rows_.empty() ? 0 : commonest_width();
    for (SampleRow& row : marked) {
      if (width == 0 ? row.fields.size() > 1 : row.fields.size() == width)
        rows_.push_back(std::move(row));
    }
    std::ranges::sort(rows_, {}, &SampleRow::offset);
  }

  std::size_t commonest_width() const {
    std::map<std::size_t, std::size_t> widths;
    std::size_t widest_filled = 0;
    for (const SampleRow& row : rows_) {
      const std::size_t filled = filled_width(row.fields, *delimiter_);
      const std::size_t width = *delimiter_ == ' ' ? filled : row.fields.size();
      ++widths[width];
      widest_filled = std::max(widest_filled, filled);
    }
    // On a tie the first row decides, unless it cannot be data.
    std::size_t best = std::max<std::size_t>(filled_width(rows_[0].fields, *delimiter_), 2);
    std::size_t most = widths[best];
    for (const auto& [width, count] : widths) {
      if (count > most && (width > 1 || count == rows_.size())) {
        best = width;
        most = count;
      }
    }
    return std::min(best, widest_filled);
  }

  bool has_known_names(const Row& row) const {
    return required_.size() > 0 && std::ranges::all_of(required_, [&](ColumnNames names) {
             return find_column(row, names).has_value();
           });
  }

  /// How many of the row's first two fields also occur in rows below it that are not its copies.
  std::size_t recurring_names(std::size_t index) const {
    const Row& row = rows_[index].fields;
    const auto recurs = [&](const std::string& name) {
      return std::any_of(rows_.begin() + static_cast<std::ptrdiff_t>(index), rows_.end(),
                         [&](const SampleRow& other) {
                           return !name.empty() && other.fields != row &&
                                  std::ranges::count(other.fields, name) > 0;
                         });
    };
    return std::count_if(row.begin(), row.begin() + std::min<std::ptrdiff_t>(std::ssize(row), 2),
                         recurs);
  }

  bool is_text_above_numbers(std::size_t index) const {
    const Row& row = rows_[index].fields;
    if (index + 1 == rows_.size() || row.size() < 2) return false;
    // A data frame's index has no name, and its other columns have text or 0, 1, 2...
    const bool names_columns = row[1] == "0" || std::ranges::none_of(row, is_number);
    if (row[0].empty() && row.size() > 2)
      return names_columns && !rows_[index + 1].fields[0].empty();
    if (std::ranges::any_of(row, is_number) || recurring_names(index) > 0) return false;
    const std::size_t shift = row.size() + 1 == layout_.width ? 1 : 0;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto numeric = [&](const SampleRow& below) {
        return below.fields == row || column + shift >= below.fields.size() ||
               is_number(below.fields[column + shift]);
      };
      if (!row[column].empty() && column < layout_.width && rows_[index + 1].fields != row &&
          std::all_of(rows_.begin() + static_cast<std::ptrdiff_t>(index) + 1, rows_.end(),
                      numeric)) {
        return true;
      }
    }
    return false;
  }

  bool has_data_shape(const Row& row) const {
    const std::size_t filled = filled_width(row, *delimiter_);
    return filled >= std::min<std::size_t>(layout_.width, 2) && filled <= layout_.width &&
           row.size() >= layout_.width;
  }

  /// Returns the index of the first row of data.
  std::size_t read_header() {
    const std::size_t searched = std::min(rows_.size(), kMostTitleLines + 1);
    for (std::size_t index = 0; index < searched; ++index) {
      const Row& row = rows_[index].fields;
      const bool fits =
          row.size() + 1 >= layout_.width &&
          filled_width(row, *delimiter_) <= std::max(layout_.width, rows_.back().fields.size());
      // "u v" above "v w" is an edge, but a spreadsheet's "target" may also be a node.
      const bool spreadsheet = index == 0 && *delimiter_ != ' ' && row[0].size() > 1;
      if (fits && (has_known_names(row) || is_result_header(row)) &&
          recurring_names(index) < (spreadsheet ? 2U : 1U)) {
        return take_header(index);
      }
      // Rows above a header are a title only if they have nothing in common with the data.
      if (has_data_shape(row) && (recurring_names(index) > 0 || is_number(row[0]))) break;
    }
    if (take_commented_header()) {
      const std::string& first_field = rows_[0].fields[0];
      const bool header_is_first_row =
          starts_with_mark(first_field) && layout_.header[0] == first_field.substr(1);
      return header_is_first_row ? 1 : 0;
    }
    std::size_t index = 0;
    while (index + 1 < searched && !has_data_shape(rows_[index].fields) &&
           !names_index_columns(index))
      ++index;
    if (options_.header == true || is_text_above_numbers(index)) return take_header(index);
    return 0;
  }

  /// R writes a header that is one field short, because the row names have none.
  bool names_index_columns(std::size_t index) const {
    return rows_[index].fields.size() + 1 == layout_.width && layout_.width > 2 &&
           rows_[index + 1].fields[0] == "1" && index + 2 < rows_.size() &&
           rows_[index + 2].fields[0] == "2";
  }

  std::size_t take_header(std::size_t index) {
    Row& header = layout_.header;
    header = rows_[index].fields;
    layout_.title_lines = index;
    layout_.dialect.apostrophes = *delimiter_ != ' ' && is_result_header(header);
    if (header.size() + 1 == layout_.width) header.insert(header.begin(), "");
    if (starts_with_mark(header[0])) header[0].erase(0, 1);
    layout_.width = std::max(layout_.width, filled_width(header, *delimiter_));
    header.resize(layout_.width);
    const auto is_index = [](const std::string& name) {
      return name.empty() || name.starts_with("Unnamed: ") || name == "index";
    };
    while (layout_.first_column + 2 < header.size() && is_index(header[layout_.first_column])) {
      ++layout_.first_column;
    }
    return index + 1;
  }

  bool take_commented_header() {
    if (layout_.preamble.empty()) return false;
    Dialect dialect = layout_.dialect;
    dialect.quotes = false;
    RowScanner line(trim(std::string_view(layout_.preamble.back()).substr(1)), dialect);
    if (!line.next()) return false;
    const Row row(line.fields().begin(), line.fields().end());
    if (row.size() != layout_.width || !has_known_names(row)) return false;
    layout_.header = row;
    return true;
  }

  Input& input_;
  ReadOptions options_;
  std::initializer_list<ColumnNames> required_;
  TableLayout layout_;
  std::optional<char> delimiter_;
  std::vector<SampleRow> rows_;
  std::size_t sample_end_ = 0;
  std::uint64_t sample_end_line_ = 0;
};

}  // namespace

TableLayout read_layout(Input& input, const ReadOptions& options,
                        std::initializer_list<ColumnNames> required) {
  return LayoutReader(input, options, required).read();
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
  throw BadValue(fmt::format(
      "{} {} is not a column; they are numbered 1 to {}{}", option, in_quotes(name_or_number),
      width,
      header.empty() ? ", and --header would name them" : fmt::format(" and named {}", header)));
}

std::string TableLayout::column_label(std::size_t column) const {
  return header.empty() || header[column].empty() ? fmt::format("column {}", column + 1)
                                                  : in_quotes(header[column]);
}

std::string TableLayout::describe() const {
  return fmt::format("split at {}s, {}{}", delimiter_name(dialect.delimiter),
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
    throw BadValue(fmt::format("{} could be a comment or data; pass --comments or --no-comments",
                               in_quotes(rows.text())));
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
