// The bytes of a file, out of whatever compression or archive holds them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

struct gzFile_s;
struct archive;

namespace warpwalk {

/// Reads a file, standard input ("-"), or one file of an archive, as in "data.zip/edges.csv".
/// Every member throws InputError, naming the path.
class ByteSource {
 public:
  explicit ByteSource(const std::string& path);
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;

  /// What the file is called once it is unpacked.
  const std::string& name() const { return name_; }
  bool is_packed() const;
  /// How many of the file's own bytes have been read.
  std::uint64_t offset() const;

  /// Fills `bytes`, unless the file ends first. Returns how many it read.
  std::size_t read(std::span<char> bytes);
  /// Refuses an archive that has other files too, unless the path chose one.
  void expect_one_file();

 private:
  [[noreturn]] void fail(std::string_view message) const;
  std::size_t read_outer(std::span<char> bytes);
  std::size_t read_inner(std::span<char> bytes);
  void open_archive();
  /// Moves to the archive's next file of data, and sets `member` to its name.
  bool next_member(std::string& member);
  void verify_tar();
  void count_unpacked(std::size_t bytes);

  std::string path_;
  std::string name_;
  std::string chosen_member_;
  /// zlib takes gzip off first, because libarchive does not verify gzip's checksum.
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> outer_;
  std::unique_ptr<archive, int (*)(archive*)> inner_;
  std::vector<char> ahead_;  ///< Read from `outer_`, and not yet passed on.
  std::vector<char> lent_;   ///< What libarchive is reading.
  std::exception_ptr outer_fault_;
  std::uint64_t outer_bytes_ = 0;
  std::uint64_t unpacked_bytes_ = 0;
  bool in_member_ = false;
  bool past_last_member_ = false;
};

/// Whether the file exists, on disk or in an archive.
bool is_there(const std::string& path);

/// Throws InputError, or MissingFile, with the system's words for the error number.
[[noreturn]] void refuse_file(const std::string& label, int error);

/// "edges.csv" for "edges.csv.xz".
std::string without_compression(const std::string& name);

/// Whether a file in a folder or an archive is, by its own name, no part of the data.
bool is_beside_the_data(const std::string& name);

}  // namespace warpwalk
