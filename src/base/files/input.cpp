#include "base/files/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/limits.h"

namespace warpwalk {

bool Input::is_plain_file() const {
  return path_ != "-" && !source_->is_packed() && std::filesystem::is_regular_file(path_);
}

std::string_view Input::peek(std::size_t bytes) {
  constexpr std::size_t kFirstRead = 1 << 16;
  constexpr std::size_t kLargestRead = 1 << 24;
  while (end_ - begin_ < bytes && !ended_) {
    check_stop();
    // The window grows with what arrives, never with what a header claims.
    const std::size_t held = end_ - begin_;
    const std::size_t wanted = std::max(std::min(bytes, 4 * held), held + kFirstRead);
    if (wanted > capacity_) {
      capacity_ = wanted + wanted / 2;
      auto grown = std::make_unique_for_overwrite<char[]>(capacity_);
      std::copy_n(window_.get() + begin_, held, grown.get());
      window_ = std::move(grown);
    } else if (begin_ > 0) {
      std::memmove(window_.get(), window_.get() + begin_, held);
    }
    const std::size_t asked =
        std::min(std::min(std::max(bytes, wanted), capacity_) - held, kLargestRead);
    const std::size_t got = source_->read({window_.get() + held, asked});
    const std::uint64_t offset = std::max(source_->offset(), counted_bytes_);
    count_done("bytes", static_cast<double>(offset - std::exchange(counted_bytes_, offset)));
    begin_ = 0;
    end_ = held + got;
    ended_ = got < asked;
  }
  return {window_.get() + begin_, end_ - begin_};
}

std::string_view Input::peek_lines(std::size_t bytes) {
  for (;; bytes = std::min(2 * bytes, kMaxLineBytes + 2)) {
    std::string_view text = peek(bytes);
    if (ended_) return text;
    // A last CR may be the first half of CRLF.
    if (text.ends_with('\r')) text.remove_suffix(1);
    const auto line_end =
        std::find_if(text.rbegin(), text.rend(), [](char c) { return c == '\n' || c == '\r'; });
    if (line_end != text.rend()) return text.substr(0, text.rend() - line_end);
    if (text.size() > kMaxLineBytes) {
      fail_at(line_, fmt::format("the line is over the limit of {} MiB", kMaxLineBytes >> 20));
    }
  }
}

void Input::skip(std::size_t bytes, std::uint64_t lines) {
  begin_ += bytes;
  line_ += lines;
}

void Input::refuse_foreign() {
  constexpr std::string_view kPickle =
      "is a Python pickle; load it in Python, and pass the object to warpwalk there";
  static constexpr std::pair<std::string_view, std::string_view> kSignatures[]{
      {"version https://git-lfs.", "is a Git LFS pointer, not the data; run `git lfs pull`"},
      {"MATLAB 5.0 MAT",
       "is a MATLAB file; load it with scipy.io.loadmat, and save its matrix with "
       "scipy.sparse.save_npz"},
      {"MATLAB 7.3 MAT", "is a MATLAB file; save its matrix as text with MATLAB's writematrix"},
      {"\x89HDF", "is HDF5; load it with h5py, and pass its array to warpwalk in Python"},
      {"\x80\x02", kPickle},
      {"\x80\x03", kPickle},
      {"\x80\x04", kPickle},
      {"\x80\x05", kPickle},
      {"\xBA\x16\x4F\x2F",
       "is a fastText model; give the .vec file that fastText writes beside it"},
      {{"X\n\0\0", 4}, "is R's own; save its table with write.csv"},
      {{"RDX3\nX\n\0", 8}, "is R's own; save its table with write.csv"},
      {"\xD0\xCF\x11\xE0", "is a workbook or a document; save the sheet as CSV"},
      {"7z\xBC\xAF", "is a 7-Zip archive; unpack it"},
      {"\x1F\x8B", "is gzipped inside another archive; unpack the outer one"},
      {"\x93NUMPY", "is a NumPy array; load it in Python, and pass it to warpwalk there"},
      {"PK\3\4", "is an .npz archive of arrays, which cannot be read here"},
      {"PAR1\x15", "is Parquet, which cannot be read here; save it as CSV"},
      {"\xFF\xFE", "is UTF-16 or UTF-32 text; save it in the UTF-8 encoding"},
      {"\xFE\xFF", "is UTF-16 text; save it in the UTF-8 encoding"},
  };
  const std::string_view head = peek(32);
  for (const auto& [signature, advice] : kSignatures) {
    if (head.starts_with(signature)) fail(fmt::format("the file {}", advice));
  }
}

void Input::expect_text() {
  constexpr std::size_t kInspectedBytes = 4096;
  if (peek(3).starts_with("\xEF\xBB\xBF")) skip(3);
  const std::string_view head = peek(kInspectedBytes).substr(0, kInspectedBytes);
  if (head.empty()) fail("the file is empty");
  refuse_foreign();
  if (head.find('\0') != std::string_view::npos) {
    fail("the file is binary, or text in another encoding than UTF-8");
  }
}

// In an archive of several files, the fault may only be that the wrong one came first.
void Input::fail(std::string_view message) const {
  source_->expect_one_file();
  throw InputError(fmt::format("{}: {}", label(), message));
}

void Input::fail_at(std::uint64_t line, std::string_view message) const {
  source_->expect_one_file();
  throw InputError(fmt::format("{}:{}: {}", label(), line, message));
}

Phase reading(const Monitor& monitor, std::span<const std::string> paths) {
  double total = 0;
  for (const std::string& path : paths) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error || path == "-") return {monitor, "reading", "bytes"};
    total += static_cast<double>(size);
  }
  return {monitor, "reading", "bytes", total};
}

std::string extension_of(const std::string& path) {
  std::filesystem::path name = to_lower(path);
  if (name.extension() == ".gz") name = name.stem();
  return name.has_extension() ? name.extension().string().substr(1) : "";
}

}  // namespace warpwalk
