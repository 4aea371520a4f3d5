#include "io/tensors/numpy.h"

#include <fmt/format.h>
#include <minizip/unzip.h>
#include <minizip/zip.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/limits.h"
#include "common/portable.h"
#include "io/text/rows.h"

namespace warpwalk {
namespace {

constexpr std::size_t kChunkBytes = 1 << 20;

/// The text between `open` and `close`, after `key`.
std::string_view header_value(std::string_view header, std::string_view key, char open,
                              char close) {
  const std::size_t at = header.find(key);
  const std::size_t begin = at == std::string_view::npos ? at : header.find(open, at + key.size());
  const std::size_t end = begin == std::string_view::npos ? begin : header.find(close, begin + 1);
  if (end == std::string_view::npos) throw BadValue("a NumPy array's header is damaged");
  return trim(header.substr(begin + 1, end - begin - 1));
}

/// minizip's own functions for a FILE, with the output's descriptor in place of its name.
zipFile open_archive(const Output& output) {
  zlib_filefunc64_def functions{};
  fill_fopen64_filefunc(&functions);
  functions.zopen64_file = [](void*, const void* opened, int) -> void* {
    return fdopen(dup(static_cast<const Output*>(opened)->descriptor()), "r+b");
  };
  return zipOpen2_64(&output, APPEND_STATUS_CREATE, nullptr, &functions);
}

}  // namespace

Tensor parse_npy(const Array<char>& file) {
  const std::string_view text(file.data(), file.size());
  if (text.size() < 12 || !text.starts_with(kNpyMagic)) throw BadValue("this is not a NumPy array");
  const std::size_t start = text[6] == 1 ? 10 : 12;
  std::size_t length = 0;
  std::memcpy(&length, text.data() + 8, start - 8);
  if (length > text.size() - start) throw BadValue("a NumPy array is cut short");
  const std::string_view header = text.substr(start, length);

  const std::string_view type = header_value(header, "'descr'", '\'', '\'');
  if (type == "|O") throw BadValue("an array holds pickled objects; save it as numbers or strings");
  const std::uint64_t count = type.size() > 2 ? parse_count(type.substr(2)).value_or(0) : 0;
  if (count == 0 || count > kChunkBytes || type[0] == '>' || type[1] == 'B') {
    throw BadValue(fmt::format("an array has the type {}, which cannot be read", in_quotes(type)));
  }
  Tensor tensor;
  tensor.kind = type[1];
  tensor.item_bytes = count * (tensor.kind == 'U' ? 4 : 1);
  tensor.column_major = header_value(header, "'fortran_order'", ':', ',') == "True";
  RowScanner shape(header_value(header, "'shape'", '(', ')'), {.delimiter = ',', .quotes = false});
  for (const std::string_view extent :
       shape.next() ? shape.fields() : std::span<std::string_view>()) {
    if (!extent.empty()) tensor.shape.push_back(parse_count(extent).value_or(UINT64_MAX));
  }
  if (tensor.claimed_bytes() != text.size() - start - length) {
    throw BadValue("a NumPy array does not hold what its header claims");
  }
  tensor.bytes = file.slice(start + length, tensor.claimed_bytes());
  return tensor;
}

std::string npy_header(std::string_view type, std::span<const std::uint64_t> shape) {
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}",
                                 type, fmt::join(shape, ", "));
  text.resize(round_up(text.size() + 11, 64) - 11, ' ');
  text += '\n';
  return std::string(kNpyMagic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

NpzReader::NpzReader(const std::string& path) {
  unzFile archive = unzOpen64(path.c_str());
  if (archive == nullptr) throw BadValue("an .npz must be a whole, plain file, and this is not");
  archive_ = {archive, unzClose};
}

std::optional<Tensor> NpzReader::find(const std::string& name) const {
  unzFile archive = archive_.get();
  if (unzLocateFile(archive, (name + ".npy").c_str(), 1) != UNZ_OK) return std::nullopt;
  unz_file_info64 sizes{};
  unzGetCurrentFileInfo64(archive, &sizes, nullptr, 0, nullptr, 0, nullptr, 0);
  if (sizes.uncompressed_size > max_unpacked_bytes(sizes.compressed_size)) {
    throw BadValue(fmt::format(
        "the array {} expands past the limit of {} times its size; save it without compression",
        name, kMaxExpansion));
  }
  std::vector<char> bytes;
  int got = unzOpenCurrentFile(archive) == UNZ_OK ? 1 : -1;
  while (got > 0) {
    check_stop();
    const std::size_t held = bytes.size();
    const std::size_t chunk = std::clamp<std::size_t>(held, 4096, kChunkBytes);
    bytes.resize(held + chunk);
    got = unzReadCurrentFile(archive, bytes.data() + held, static_cast<unsigned>(chunk));
    bytes.resize(held + std::max(got, 0));
  }
  if (got < 0 || unzCloseCurrentFile(archive) != UNZ_OK) {
    throw BadValue(fmt::format("the array {} is damaged", name));
  }
  return parse_npy(Array<char>::adopt(std::move(bytes)));
}

Tensor NpzReader::get(const std::string& name) const {
  if (auto tensor = find(name)) return *std::move(tensor);
  throw BadValue(fmt::format("the archive has no array named {}", name));
}

NpzWriter::NpzWriter(Output& output)
    : output_(output),
      archive_(open_archive(output), [](void* archive) { return zipClose(archive, nullptr); }) {
  if (!archive_) output_.fail();
}

void NpzWriter::start_array(const std::string& name, std::string_view type,
                            std::span<const std::uint64_t> shape) {
  zip_fileinfo info{};
  info.tmz_date.tm_mday = 1;
  info.tmz_date.tm_year = 1980;
  if (zipOpenNewFileInZip64(archive_.get(), (name + ".npy").c_str(), &info, nullptr, 0, nullptr, 0,
                            nullptr, /*method=*/0, /*level=*/0, /*zip64=*/1) != ZIP_OK) {
    output_.fail();
  }
  write(npy_header(type, shape));
}

void NpzWriter::write(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += kChunkBytes) {
    const auto size = static_cast<unsigned>(std::min(kChunkBytes, bytes.size() - at));
    if (zipWriteInFileInZip(archive_.get(), bytes.data() + at, size) != ZIP_OK) output_.fail();
  }
}

void NpzWriter::finish() {
  if (zipClose(archive_.release(), nullptr) != ZIP_OK) output_.fail();
}

}  // namespace warpwalk
