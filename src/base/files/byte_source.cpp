#include "base/files/byte_source.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "base/bad_value.h"
#include "base/files/ledger.h"
#include "base/limits.h"
#include "base/phase.h"
#include "base/text.h"

namespace warpwalk {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::size_t kSignatureBytes = 512;
constexpr std::size_t kBlockBytes = 1 << 16;

bool needs_libarchive(std::string_view head) {
  const auto at = [&](std::size_t offset) { return head.substr(std::min(offset, head.size())); };
  if (head.starts_with("PK\3\4") && head.size() > 30) {
    // An .npz is a zip archive too, which has its own reader.
    return !at(30).substr(0, static_cast<unsigned char>(head[26])).ends_with(".npy");
  }
  const bool bzip2 = head.starts_with("BZh") && at(4).starts_with("1AY&SY");
  const bool xz = head.starts_with("\3757zXZ");
  // The second signature opens a frame to be skipped, which pzstd writes first.
  const bool zstd = head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("\x50\x2A\x4D\x18");
  const bool tar = at(257).starts_with("ustar\0"sv) || at(257).starts_with("ustar  \0"sv);
  return bzip2 || xz || zstd || tar;
}

/// The file that the path leads through as if it were a folder, or else the path.
fs::path file_on_disk(const fs::path& path) {
  std::error_code ignored;
  for (fs::path outer = path; outer.has_relative_path(); outer = outer.parent_path()) {
    if (fs::exists(outer, ignored)) return fs::is_regular_file(outer, ignored) ? outer : path;
  }
  return path;
}

}  // namespace

ByteSource::ByteSource(const std::string& path)
    : path_(path),
      name_(without_compression(path)),
      outer_(nullptr, gzclose),
      inner_(nullptr, archive_read_free) {
  const fs::path file = path == "-" ? fs::path(path) : file_on_disk(path);
  if (file != path) chosen_member_ = fs::path(path).lexically_relative(file);
  declare_read(file);
  outer_.reset(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(file.c_str(), "rbe"));
  if (!outer_) refuse_file(path == "-" ? "standard input" : path, errno);
  gzbuffer(outer_.get(), kBlockBytes);
  std::vector<char> head(kSignatureBytes);
  head.resize(read_outer(head));
  ahead_ = std::move(head);
  const std::string_view start(ahead_.data(), ahead_.size());
  if (needs_libarchive(start) || (!chosen_member_.empty() && start.starts_with("PK"))) {
    open_archive();
  } else if (!chosen_member_.empty()) {
    refuse_file(path, ENOTDIR);
  }
}

bool ByteSource::is_packed() const { return inner_ || gzdirect(outer_.get()) == 0; }

std::uint64_t ByteSource::offset() const {
  const auto offset = gzoffset(outer_.get());
  return offset < 0 ? outer_bytes_ : offset;  // A pipe has none.
}

void ByteSource::fail(std::string_view message) const {
  throw InputError(fmt::format("{}: {}", path_ == "-" ? "standard input" : path_, message));
}

std::size_t ByteSource::read_outer(std::span<char> bytes) {
  const std::size_t held = std::min(ahead_.size(), bytes.size());
  std::copy_n(ahead_.begin(), held, bytes.begin());
  ahead_.erase(ahead_.begin(), ahead_.begin() + static_cast<std::ptrdiff_t>(held));
  const int got =
      gzread(outer_.get(), bytes.data() + held, static_cast<unsigned>(bytes.size() - held));
  int status = Z_OK;
  gzerror(outer_.get(), &status);
  if (status == Z_ERRNO) fail(std::generic_category().message(errno));
  if (status != Z_OK || got < 0) fail("the gzip stream is cut short or damaged");
  outer_bytes_ += got;
  return held + got;
}

void ByteSource::count_unpacked(std::size_t bytes) {
  unpacked_bytes_ += bytes;
  if (unpacked_bytes_ <= max_unpacked_bytes(0) || unpacked_bytes_ <= max_unpacked_bytes(offset()))
    return;
  fail(
      fmt::format("it expands past the limit of {} times its size; if that is as it should be, "
                  "unpack it first",
                  kMaxExpansion));
}

std::size_t ByteSource::read_inner(std::span<char> bytes) {
  check_stop();
  const la_ssize_t got = archive_read_data(inner_.get(), bytes.data(), bytes.size());
  if (outer_fault_) std::rethrow_exception(outer_fault_);
  if (got < 0) {
    const char* cause = archive_error_string(inner_.get());
    fail(fmt::format("it is cut short, damaged or encrypted ({})", trim(cause ? cause : "")));
  }
  count_unpacked(got);
  in_member_ = got > 0;
  return got;
}

void ByteSource::open_archive() {
  inner_.reset(archive_read_new());
  for (const auto support :
       {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_zip_streamable,
        archive_read_support_format_tar, archive_read_support_format_raw})
    support(inner_.get());
  lent_.resize(kBlockBytes);
  const auto lend = [](archive*, void* self, const void** block) -> la_ssize_t {
    auto& source = *static_cast<ByteSource*>(self);
    try {
      *block = source.lent_.data();
      return static_cast<la_ssize_t>(source.read_outer(source.lent_));
    } catch (...) {
      source.outer_fault_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  archive_read_open(inner_.get(), this, nullptr, lend, nullptr);
  std::string member;
  do {
    if (next_member(member)) continue;
    if (chosen_member_.empty()) fail("the archive holds no data");
    throw MissingFile(path_ +
                      ": the archive has no such file; a folder in it cannot be read as a whole");
  } while (!chosen_member_.empty() && member != chosen_member_);
  if (archive_format(inner_.get()) != ARCHIVE_FORMAT_RAW) name_ = member;
}

bool ByteSource::next_member(std::string& member) {
  std::vector<char> skipped(kBlockBytes);
  while (!past_last_member_) {
    // libarchive's own skipping would unpack any amount.
    while (in_member_) read_inner(skipped);
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(inner_.get(), &entry);
    if (outer_fault_) std::rethrow_exception(outer_fault_);
    past_last_member_ = status == ARCHIVE_EOF;
    if (past_last_member_) break;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail("it is cut short or damaged");
    count_unpacked(kSignatureBytes);
    in_member_ = true;
    const char* path = archive_entry_pathname(entry);
    const fs::path name = fs::path(path != nullptr ? path : "").lexically_normal();
    member = name;
    if (member == "[Content_Types].xml" || member == "mimetype" ||
        member.starts_with("docProps/") || member.starts_with("xl/"))
      fail("the file is a workbook or a document; save the sheet as CSV");
    if (member.ends_with("/data.pkl"))
      fail(
          "the file is a PyTorch pickle; load it in Python, and pass its tensor to warpwalk there");
    const bool empty = archive_entry_size_is_set(entry) != 0 && archive_entry_size(entry) == 0;
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    if (member == chosen_member_ || (!empty && std::ranges::none_of(name, is_beside_the_data)))
      return true;
  }
  return false;
}

std::size_t ByteSource::read(std::span<char> bytes) {
  if (!inner_) {
    const std::size_t got = read_outer(bytes);
    count_unpacked(got);
    return got;
  }
  std::size_t filled = 0;
  while (filled < bytes.size() && in_member_) filled += read_inner(bytes.subspan(filled));
  if (!in_member_) {
    expect_one_file();
    verify_tar();
  }
  return filled;
}

// A tar has no checksum of its data. That of its compression comes only at the very end.
void ByteSource::verify_tar() {
  if ((archive_format(inner_.get()) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_TAR) return;
  for (std::string member; next_member(member);) {
  }
  while (const std::size_t got = read_outer(lent_)) count_unpacked(got);
}

void ByteSource::expect_one_file() {
  constexpr std::size_t kMostListed = 8;
  if (!inner_ || !chosen_member_.empty() || archive_format(inner_.get()) == ARCHIVE_FORMAT_RAW)
    return;
  chosen_member_ = name_;
  std::vector<std::string> members{in_quotes(name_)};
  for (std::string member; members.size() < kMostListed && next_member(member);)
    members.push_back(in_quotes(member));
  if (members.size() == 1) return;
  fail(fmt::format("the archive holds several files: {}{}. Choose one as {}/FILE, or unpack it",
                   fmt::join(members, ", "), members.size() == kMostListed ? " and more" : "",
                   path_ == "-" ? "ARCHIVE" : path_));
}

bool is_there(const std::string& path) {
  if (file_on_disk(path) == path) return fs::exists(path);
  try {
    const ByteSource member(path);
    return true;
  } catch (const MissingFile&) {
    return false;
  }
}

void refuse_file(const std::string& label, int error) {
  const std::string message = fmt::format("{}: {}", label, std::generic_category().message(error));
  if (error == ENOENT) throw MissingFile(message);
  throw InputError(message);
}

std::string without_compression(const std::string& name) {
  fs::path path = name;
  const std::string extension = to_lower(path.extension().string());
  for (const char* known : {".gz", ".bz2", ".xz", ".zst", ".zstd"}) {
    if (extension == known) return path.replace_extension();
  }
  return name;
}

// Spark and Hadoop leave _SUCCESS and checksums, and macOS leaves __MACOSX.
bool is_beside_the_data(const std::string& name) {
  return name.starts_with('.') || name.starts_with('_') || to_lower(name).starts_with("readme");
}

}  // namespace warpwalk
