#include "io/text/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "base/apostrophe.h"
#include "base/limits.h"
#include "base/parallel.h"

namespace warpwalk {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_blank(char c) { return c == ' ' || c == '\t'; }

/// The first byte from `at` on that is `delimiter` or a control byte, eight bytes at a time.
const char* find_break(const char* at, const char* end, char delimiter) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  for (; at + 8 <= end; at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, at, 8);
    const std::uint64_t other = word ^ (kOnes * static_cast<unsigned char>(delimiter));
    const std::uint64_t hits =
        (((word - kOnes * ' ') & ~word) | ((other - kOnes) & ~other)) & (kOnes * 0x80);
    if (hits != 0) return at + std::countr_zero(hits) / 8;
  }
  while (at < end && *at != delimiter && static_cast<unsigned char>(*at) >= ' ') ++at;
  return at;
}

std::uint64_t count_line_ends(std::string_view text) {
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' || (text[i] == '\n' && (i == 0 || text[i - 1] != '\r'))) ++count;
  }
  return count;
}

/// The start of the first line that starts at or after `at`.
std::size_t next_line_start(std::string_view text, std::size_t at) {
  while (at < text.size() && !is_line_end(text[at - 1])) ++at;
  return std::min(at < text.size() && text[at - 1] == '\r' && text[at] == '\n' ? at + 1 : at,
                  text.size());
}

}  // namespace

RowScanner::RowScanner(std::string_view text, Dialect dialect, bool is_last, std::size_t stop,
                       std::uint64_t first_line)
    : dialect_(dialect),
      begin_(text.data()),
      at_(begin_),
      stop_(begin_ + std::min(stop, text.size())),
      end_(begin_ + text.size()),
      is_last_(is_last),
      doubled_(dialect.delimiter == kDoubleColon),
      line_(first_line),
      fields_(8) {
  if (doubled_) dialect_.delimiter = ':';
}

inline void RowScanner::push(std::string_view field) {
  if (count_ == fields_.size()) fields_.resize(2 * count_);
  fields_[count_++] = field;
}

inline void RowScanner::skip_padding() {
  while (at_ < end_ && (*at_ == ' ' || (*at_ == '\t' && dialect_.delimiter != '\t'))) ++at_;
}

void RowScanner::skip_to_line_end() { at_ = std::find_if(at_, end_, is_line_end); }

inline void RowScanner::end_line() {
  row_end_ = at_;
  if (at_ == end_) return;
  at_ += *at_ == '\r' && at_ + 1 < end_ && at_[1] == '\n' ? 2 : 1;
  ++line_;
}

inline void RowScanner::take_plain() {
  const char delimiter = dialect_.delimiter;
  const char* first = at_;
  const char* last = find_break(first, end_, delimiter);
  const auto ends_field = [&] {
    if (*last == delimiter) return !doubled_ || (last + 1 < end_ && last[1] == delimiter);
    return is_line_end(*last) || (*last == '\t' && delimiter == ' ');
  };
  while (last < end_ && !ends_field()) last = find_break(last + 1, end_, delimiter);
  at_ = last;
  while (last > first && is_blank(last[-1])) --last;
  push({first, static_cast<std::size_t>(last - first)});
}

/// Spreadsheets quote strictly, and across lines. Between spaces or tabs a quote may be just a
/// character, so there one that does not enclose a whole field on one line is kept as written.
bool RowScanner::take_quoted() {
  const bool strict = !is_blank(dialect_.delimiter);
  const char* first = at_ + 1;
  const char* limit = first + std::min<std::size_t>(end_ - first, kMaxQuotedBytes);
  const char* close = first;
  bool escaped = false;
  for (;; close += 2, escaped = true) {
    close =
        std::find_if(close, limit, [=](char c) { return c == '"' || (!strict && is_line_end(c)); });
    if (close + 1 >= limit || close[0] != '"' || close[1] != '"') break;
  }
  const bool closed = close < limit && *close == '"';
  const char* after = closed ? close + 1 : close;
  while (after < end_ && *after == ' ' && dialect_.delimiter != ' ') ++after;
  if (!closed || !(after == end_ || is_line_end(*after) || *after == dialect_.delimiter ||
                   (*after == '\t' && dialect_.delimiter == ' '))) {
    if (!strict) return false;
    if (closed)
      throw BadValue("text follows a closing quote; write a quote inside a field as \"\"");
    if (is_last_ || limit < end_) throw BadValue("a quote is opened and never closed");
    starved_ = true;
    return true;
  }
  std::string_view field(first, close - first);
  line_ += count_line_ends(field);
  if (escaped) {
    std::string& copy = unescaped_.emplace_back();
    for (std::size_t i = 0; i < field.size(); i += field[i] == '"' ? 2 : 1) copy += field[i];
    field = copy;
  }
  push(field);
  at_ = after;
  return true;
}

/// Returns whether any field holds something.
inline bool RowScanner::split() {
  const bool runs = dialect_.delimiter == ' ';
  std::size_t bytes = 0;
  while (!runs || (at_ < end_ && !is_line_end(*at_))) {
    const char first = at_ < end_ ? *at_ : '\n';
    if (first == '{' && dialect_.dictionaries && count_ >= 2) {
      const char* start = at_;
      skip_to_line_end();
      push(trim({start, static_cast<std::size_t>(at_ - start)}));
    } else if (first != '"' || !dialect_.quotes || !take_quoted()) {
      take_plain();
    }
    if (starved_) return false;
    bytes += fields_[count_ - 1].size();
    if (at_ == end_ || is_line_end(*at_)) break;
    at_ += doubled_ && at_ + 1 < end_ && at_[1] == *at_ ? 2 : 1;
    skip_padding();
  }
  end_line();
  for (std::size_t i = 0; dialect_.apostrophes && i < count_; ++i)
    fields_[i] = without_apostrophe(fields_[i]);
  return bytes > 0;
}

void RowScanner::split_at_blanks() {
  RowScanner words(text(), {.quotes = false});
  if (!words.next() || words.fields().size() != dialect_.width_at_blanks) return;
  count_ = 0;
  for (const std::string_view word : words.fields()) push(word);
}

bool RowScanner::next() {
  while (at_ < stop_ && !starved_) {
    row_line_ = line_;
    row_ = at_;
    count_ = 0;
    // Files joined with `cat` have a byte-order mark at each seam.
    if (*at_ == '\xEF' && std::string_view(at_, end_ - at_).starts_with("\xEF\xBB\xBF")) at_ += 3;
    skip_padding();
    marked_ = false;
    for (const char mark : dialect_.comment_marks) marked_ |= at_ < end_ && *at_ == mark;
    if (marked_) {
      row_ = at_;
      skip_to_line_end();
      end_line();
      return true;
    }
    if (!split()) continue;
    if (count_ != dialect_.width_at_blanks && dialect_.width_at_blanks > 0) split_at_blanks();
    return true;
  }
  if (starved_) {
    at_ = row_;
    line_ = row_line_;
  }
  return false;
}

void RowScanner::split_marked() {
  const char* after = at_;
  const char* end = std::exchange(end_, row_end_);
  const bool is_last = std::exchange(is_last_, true);
  at_ = row_;
  count_ = 0;
  try {
    split();
  } catch (const BadValue&) {
    count_ = 0;  // A comment's quotes need not pair up.
  }
  at_ = after;
  end_ = end;
  is_last_ = is_last;
}

void scan_rows(Input& input, Dialect dialect, unsigned threads,
               const std::function<void(unsigned, RowScanner&)>& parse,
               const std::function<void(unsigned)>& commit) {
  constexpr std::size_t kPieceBytes = 1 << 19;
  struct alignas(64) Piece {
    std::size_t begin;
    RowScanner scanner;
    std::optional<BadLine> fault;
  };
  const std::size_t usual = pieces_for(threads) * kPieceBytes;
  for (std::size_t wanted = usual;;) {
    const std::string_view text = input.peek_lines(wanted);
    if (text.empty()) return;
    const std::size_t step = std::max(kPieceBytes, text.size() / pieces_for(threads) + 1);
    std::deque<Piece> pieces;
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
      end = next_line_start(text, begin + step);
      pieces.push_back(
          {begin, {text.substr(begin), dialect, input.is_last(text), end - begin}, {}});
    }
    parallel_for(threads, pieces.size(), 1, [&](std::uint64_t index, std::uint64_t, unsigned) {
      Piece& piece = pieces[index];
      try {
        parse(static_cast<unsigned>(index), piece.scanner);
      } catch (const BadValue& fault) {
        piece.fault = {piece.scanner.line(), fault.what()};
      }
    });
    // A piece that began inside a quoted field was misread, and comes again with the next block.
    std::size_t done = 0;
    for (unsigned index = 0; index < pieces.size() && pieces[index].begin == done; ++index) {
      const Piece& piece = pieces[index];
      if (piece.fault) input.fail_at(input.line() + piece.fault->line, piece.fault->message);
      try {
        commit(index);
      } catch (const BadLine& fault) {
        input.fail_at(input.line() + fault.line, fault.message);
      }
      done += piece.scanner.offset();
      input.skip(piece.scanner.offset(), piece.scanner.next_line());
    }
    wanted = done == 0 ? 2 * wanted : usual;
  }
}

void for_each_row(Input& input, Dialect dialect, const std::function<void(RowScanner&)>& visit) {
  scan_rows(
      input, dialect, 1,
      [&](unsigned, RowScanner& rows) {
        while (rows.next()) visit(rows);
      },
      [](unsigned) {});
}

void append_field(std::string& text, std::string_view field, char delimiter) {
  const auto special = [=](char c) {
    return c == delimiter || c == ';' || c == '"' || c == '\t' || is_line_end(c);
  };
  const bool plain = !field.empty() && !is_blank(field.back()) &&
                     std::string_view(" #%{\xEF").find(field.front()) == std::string_view::npos &&
                     std::ranges::none_of(field, special);
  if (plain) {
    text += field;
    return;
  }
  text += '"';
  for (const char c : field) text.append(c == '"' ? 2 : 1, c);
  text += '"';
}

void append_cell(std::string& text, std::string_view cell, char delimiter) {
  if (!needs_apostrophe(cell)) return append_field(text, cell, delimiter);
  append_field(text, "'" + std::string(cell), delimiter);
}

}  // namespace warpwalk
