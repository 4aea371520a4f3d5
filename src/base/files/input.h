#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/bad_value.h"
#include "base/files/byte_source.h"
#include "base/phase.h"
#include "base/text.h"

namespace warpwalk {

/// A ByteSource, read through a window that moves forward. Views last until the next call that
/// reads.
class Input {
 public:
  explicit Input(const std::string& path)
      : path_(path), source_(std::make_unique<ByteSource>(path)) {}

  const std::string& path() const { return path_; }
  /// What the file is called once it is unpacked.
  const std::string& name() const { return source_->name(); }
  /// The path, as messages give it.
  std::string label() const { return path_ == "-" ? "standard input" : path_; }
  /// The line at the window's start, from 1.
  std::uint64_t line() const { return line_; }
  /// Whether the file can be opened again, or mapped, to get the same bytes.
  bool is_plain_file() const;

  /// At least `bytes` bytes, or all that is left.
  std::string_view peek(std::size_t bytes);
  /// Whole lines: about `bytes` bytes, and at least one line. Empty at the end.
  std::string_view peek_lines(std::size_t bytes);
  /// Whether `view`, from one of the two calls above, reaches the end of the input.
  bool is_last(std::string_view view) const { return ended_ && view.size() == end_ - begin_; }
  void skip(std::size_t bytes, std::uint64_t lines = 0);

  /// Throws InputError, with the way out, for a file that is known to be another program's own.
  void refuse_foreign();
  /// Steps over a byte-order mark. Throws InputError for an empty file, or one that is not UTF-8.
  void expect_text();

  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail_at(std::uint64_t line, std::string_view message) const;

 private:
  std::string path_;
  std::unique_ptr<ByteSource> source_;
  std::unique_ptr<char[]> window_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t line_ = 1;
  std::uint64_t counted_bytes_ = 0;  ///< Of the file itself, for the progress.
  bool ended_ = false;
};

/// A phase that counts the bytes of these files as they are read.
Phase reading(const Monitor& monitor, std::span<const std::string> paths);
inline Phase reading(const Monitor& monitor, const std::string& path) {
  return reading(monitor, {&path, 1});
}

/// The last extension in lower case, without any ".gz" after it: "csv" for "Edges.CSV.gz".
std::string extension_of(const std::string& path);

}  // namespace warpwalk
