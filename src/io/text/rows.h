// Text to rows of fields: the one splitter behind every table and line-based format.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files/input.h"
#include "base/text.h"

namespace warpwalk {

/// Stands for "::" as a delimiter. A line end could never be one itself.
inline constexpr char kDoubleColon = '\n';

struct Dialect {
  char delimiter = ' ';  ///< A space stands for any run of spaces and tabs.
  bool quotes = true;
  bool dictionaries = false;  ///< From the third field on, "{" starts one that ends the line.
  /// Lines that start with one of these are not split, and are marked as possible comments.
  std::string_view comment_marks;
  bool apostrophes = false;  ///< Whether the fields were written by `append_cell`.
  /// If not zero: a row of another width is split at any blanks, where that gives this width.
  std::size_t width_at_blanks = 0;
};

/// Splits whole lines. Skips rows with nothing in them; trims spaces around unquoted fields.
class RowScanner {
 public:
  /// Rows start before `stop`, but a quoted field may run on to the end of `text`. `is_last` says
  /// that no text follows. Lines count from `first_line`.
  RowScanner(std::string_view text, Dialect dialect, bool is_last = true,
             std::size_t stop = std::string_view::npos, std::uint64_t first_line = 0);

  /// Throws BadValue for a quote that is never closed.
  bool next();

  std::span<const std::string_view> fields() const { return {fields_.data(), count_}; }
  /// The row as written, without its line end.
  std::string_view text() const { return {row_, static_cast<std::size_t>(row_end_ - row_)}; }
  /// Whether the row starts with a comment mark. It then has no fields until `split_marked`.
  bool marked() const { return marked_; }
  void split_marked();
  /// Makes text live as long as the fields do.
  std::string_view keep(std::string text) { return unescaped_.emplace_back(std::move(text)); }

  std::uint64_t line() const { return row_line_; }
  /// Where the row starts, and where the next would, as offsets in the text.
  std::size_t row_offset() const { return row_ - begin_; }
  std::size_t offset() const { return at_ - begin_; }
  std::uint64_t next_line() const { return line_; }

 private:
  bool split();
  void split_at_blanks();
  bool take_quoted();
  void take_plain();
  void skip_padding();
  void skip_to_line_end();
  void end_line();
  void push(std::string_view field);

  Dialect dialect_;
  const char* begin_;
  const char* at_;
  const char* stop_;
  const char* end_;
  const char* row_ = nullptr;
  const char* row_end_ = nullptr;
  bool is_last_;
  bool doubled_;  ///< Whether the delimiter counts only twice in a row.
  bool marked_ = false;
  bool starved_ = false;
  std::uint64_t line_;
  std::uint64_t row_line_ = 0;
  std::vector<std::string_view> fields_;
  std::size_t count_ = 0;
  std::deque<std::string> unescaped_;  ///< Fields that are not a piece of the text.
};

/// A BadValue from a `commit`, which knows its line within the piece.
struct BadLine {
  std::uint64_t line;
  std::string message;
};

/// How many pieces `scan_rows` may have open at once.
inline unsigned pieces_for(unsigned threads) { return threads == 1 ? 1 : 4 * threads; }

/// Reads the rest of the input a block at a time. `parse` runs on the pieces of a block in
/// parallel, and must start its piece afresh; `commit` then runs on them in order, while their
/// fields still live. A BadValue from `parse` gets its file and line.
void scan_rows(Input& input, Dialect dialect, unsigned threads,
               const std::function<void(unsigned piece, RowScanner&)>& parse,
               const std::function<void(unsigned piece)>& commit);

/// The same, one row after another on the calling thread.
void for_each_row(Input& input, Dialect dialect, const std::function<void(RowScanner&)>& visit);

/// Appends a field so that RowScanner gives it back, quoting it only if it must.
void append_field(std::string& text, std::string_view field, char delimiter);
/// The same for a field that must stay text in a spreadsheet.
void append_cell(std::string& text, std::string_view cell, char delimiter = ',');

}  // namespace warpwalk
