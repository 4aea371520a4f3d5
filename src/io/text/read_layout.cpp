// Samples a table's first rows, and works out its delimiter, comments and width.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/limits.h"
#include "io/text/delimiter.h"
#include "io/text/find_header.h"

namespace warpwalk {
namespace {

constexpr std::size_t kHeadBytes = 1 << 18;
constexpr std::size_t kSampleRows = 1000;

struct SampleRow {
  Row fields;
  std::size_t offset;
  std::uint64_t line;
};

class LayoutReader {
 public:
  LayoutReader(Input& input, TableRequest request) : input_(input), request_(std::move(request)) {}

  TableLayout read() {
    input_.expect_text();
    layout_.comments = request_.comments;
    layout_.has_options = request_.has_options;
    layout_.dialect.dictionaries = true;
    if (request_.comments != false) layout_.dialect.comment_marks = kCommentMarks;
    read_preamble();
    const std::string_view head = peek_rows();
    if (!delimiter_) delimiter_ = detect(head);
    layout_.dialect.delimiter = *delimiter_;
    read_sample(head);
    if (rows_.empty()) return std::move(layout_);
    layout_.width = commonest_width();
    for (SampleRow& row : rows_) layout_.sample.push_back(std::move(row.fields));
    const std::size_t first_data = take_header(layout_, request_);
    allow_spaces_for_tabs();
    if (first_data < rows_.size()) {
      input_.skip(rows_[first_data].offset, rows_[first_data].line - input_.line());
    } else {
      input_.skip(sample_end_, sample_end_line_ - input_.line());
    }
    layout_.first_line = input_.line();
    return std::move(layout_);
  }

 private:
  /// Steps over the plain comments at the top, however many, and Excel's "sep=;".
  void read_preamble() {
    if (!request_.delimiter.empty()) delimiter_ = parse_delimiter(request_.delimiter);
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
    request_.header = false;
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
    return detect_delimiter(head, dialect, extension_of(input_.name()), request_.has_options);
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
          throw BadValue(
              fmt::format("the row is over the limit of {} columns; if the table is transposed, "
                          "save it with a row for each record",
                          kMaxColumns));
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
    layout_.sample_is_all = input_.is_last(head) && rows_.size() < kSampleRows;
    sample_end_ = rows.offset();
    sample_end_line_ = rows.next_line();
    if (marks_in_names && !layout_.comments) layout_.comments = false;
    if (layout_.comments == true) {
      // Node lines of our own edge lists come before the first edge, and must not be skipped.
      if (!rows_.empty() && request_.header == false)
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

  /// A very wide table needs more than the usual bytes to show a few rows.
  std::string_view peek_rows() {
    constexpr std::size_t kFewestRows = 8;
    const std::size_t first_row = input_.peek_lines(kHeadBytes).find_first_of("\r\n");
    const std::size_t row_bytes = first_row == std::string_view::npos ? 0 : first_row;
    return input_.peek_lines(std::clamp(kFewestRows * row_bytes, kHeadBytes, kMaxLineBytes));
  }

  /// If no name holds a space, a line with one in place of a tab can be read all the same.
  void allow_spaces_for_tabs() {
    const auto has_space = [&](const Row& row) {
      return row.size() == layout_.width && std::ranges::any_of(row, [](const std::string& field) {
               return field.find(' ') != std::string::npos;
             });
    };
    if (*delimiter_ == '\t' && request_.delimiter.empty() &&
        std::ranges::none_of(layout_.sample, has_space))
      layout_.dialect.width_at_blanks = layout_.width;
  }

  Input& input_;
  TableRequest request_;
  TableLayout layout_;
  std::optional<char> delimiter_;
  std::vector<SampleRow> rows_;
  std::size_t sample_end_ = 0;
  std::uint64_t sample_end_line_ = 0;
};

}  // namespace

TableLayout read_layout(Input& input, const TableRequest& request) {
  try {
    return LayoutReader(input, request).read();
  } catch (const BadValue& fault) {
    input.fail(fault.what());
  }
}

TableLayout layout_of(Row header, std::vector<Row> rows, bool all_rows,
                      const TableRequest& request) {
  TableLayout layout{.dialect = {.delimiter = ','},
                     .sample = std::move(rows),
                     .sample_is_all = all_rows,
                     .comments = false,
                     .has_options = request.has_options,
                     .is_frame = !header.empty()};
  layout.width = layout.is_frame ? header.size() : layout.sample.at(0).size();
  if (layout.is_frame) {
    set_header(layout, std::move(header));
  } else if (take_header(layout, request) > 0 && !request.header) {
    // Unlike a file, a list seldom has a header.
    const auto is_named = [&](ColumnNames names) { return layout.find(names).has_value(); };
    if (std::ranges::none_of(request.known, is_named) && !layout.header[0].empty())
      throw BadValue("the first row may name the columns; pass --header or --no-header");
  }
  return layout;
}

}  // namespace warpwalk
