#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "base/files/whole_file.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "graph/name_table.h"
#include "io/tensors/numpy.h"
#include "io/tensors/parquet.h"
#include "io/vectors/vector_formats.h"
#include "io/vectors/vector_table.h"

namespace warpwalk {
namespace {

/// One name a line; or the projector's table, which has a header only if it has several columns.
std::optional<Names> names_beside(const std::string& path, std::string_view suffix) {
  const bool projector = suffix == kProjectorNames;
  const std::string plain = without_compression(path);
  const std::string own = names_path(plain, suffix);
  std::vector<std::string> files{own, own + path.substr(plain.size())};
  if (projector) files.push_back(std::filesystem::path(path).replace_filename("metadata.tsv"));
  const auto file = std::ranges::find_if(files, is_there);
  if (file == files.end()) return std::nullopt;
  Input input(*file);
  input.expect_text();
  NameTable names;
  std::optional<bool> table;
  for_each_row(input, {.delimiter = '\t', .quotes = false}, [&](RowScanner& rows) {
    const bool first = !table;
    if (first) table = projector && rows.fields().size() > 1;
    if (!first || !*table) names.add_new(*table ? rows.fields()[0] : rows.text());
  });
  return std::move(names).take_names();
}

Vectors read_npz(const std::string& path) {
  const NpzReader archive(path);
  const Tensor ids = archive.get("IDs");
  NameTable names;
  for (std::uint64_t row = 0; row < ids.size(); ++row) names.add_new(ids.text(row));
  return from_tensor(archive.get("data"), std::move(names).take_names());
}

Vectors read_safetensors(Input& input) {
  const SafetensorsFile file(input.label(), copy_file(input));
  if (file.kind() == "model" && !input.is_plain_file())
    throw BadValue("a saved model must be a plain file; unpack it");
  if (!file.kind().empty())
    throw BadValue(fmt::format("this is a {}, not vectors", in_quotes(file.kind())));
  if (file.has("names.ends"))
    return from_tensor(file.tensor("vectors"), NameTable(file.names("names")).take_names());
  if (file.tensors().size() != 1) throw BadValue("expected one tensor, with a row for each vector");
  return from_tensor(file.tensors().begin()->second, names_beside(input.path(), kNpyNames));
}

Vectors read_word2vec_binary(Input& input, std::uint64_t rows, std::uint64_t width) {
  const std::size_t row_bytes = width * sizeof(float);
  NameTable names;
  std::vector<float> values;
  for (std::uint64_t row = 0; row < rows; ++row) {
    const std::string_view bytes = input.peek(kMaxNameBytes + 2 + row_bytes);
    const std::size_t space = bytes.find(' ');
    if (space == std::string_view::npos || bytes.size() - space <= row_bytes) {
      throw BadValue(
          fmt::format("the header claims {} vectors, but the file ends after {}", rows, row));
    }
    names.add_new(trim(bytes.substr(0, space)));
    values.resize(values.size() + width);
    std::memcpy(&values[row * width], &bytes[space + 1], row_bytes);
    input.skip(space + 1 + row_bytes);
  }
  if (!trim(input.peek(3)).empty())
    throw BadValue("the file holds more vectors than its header claims");
  return {std::move(names).take_names(), static_cast<uint32_t>(width),
          Array<float>::adopt(std::move(values))};
}

Vectors read_word2vec(Input& input, std::uint64_t rows, std::uint64_t width, unsigned threads) {
  if (width == 0 || width > kMaxColumns)
    throw BadValue(fmt::format("vectors must have 1 to {} dimensions", kMaxColumns));
  std::string_view first = input.peek(kMaxNameBytes + 4 * width);
  first = first.substr(std::min(first.find_first_of(" \t"), first.size()), 4 * width);
  const bool text =
      first.substr(0, first.find_first_of("\r\n", 2 * width))
          .find_first_not_of("0123456789+-.,eEnNaAiIfF \t\r\n") == std::string_view::npos;
  if (!text && (extension_of(input.name()) == "bin" || std::ranges::any_of(first, [](char c) {
                  return static_cast<signed char>(c) < '\t';
                }))) {
    return read_word2vec_binary(input, rows, width);
  }
  Vectors vectors = read_vector_rows(input, {.quotes = false}, VectorColumns::after_name(width),
                                     std::nullopt, threads);
  if (vectors.rows() != rows)
    throw BadValue(
        fmt::format("the header claims {} vectors, but the file holds {}", rows, vectors.rows()));
  return vectors;
}

Vectors read_text(Input& input, unsigned threads) {
  input.refuse_foreign();
  if (input.peek(3).starts_with("\xEF\xBB\xBF")) input.skip(3);
  const std::string extension = extension_of(input.name());
  const std::optional<Names> listed =
      extension == "tsv" ? names_beside(input.path(), kProjectorNames) : std::nullopt;
  RowScanner top(input.peek_lines(1 << 16), {.quotes = false});
  // A projector's first row may be two whole numbers too.
  if (top.next() && top.fields().size() == 2 &&
      !(listed && top.text().find('\t') != std::string_view::npos)) {
    const auto rows = parse_count(top.fields()[0]);
    const auto width = parse_count(top.fields()[1]);
    if (rows && width) {
      input.skip(top.offset(), top.next_line());
      return read_word2vec(input, *rows, *width, threads);
    }
  }
  return read_vector_table(input, listed, threads);
}

Vectors read_any(Input& input, unsigned threads) {
  if (is_parquet(input.path())) return parquet_bridge(input.path()).read_vectors(input.path());
  const std::string_view head = input.peek(16);
  if (looks_like_safetensors(head)) return read_safetensors(input);
  if (head.starts_with(kZipMagic)) return read_npz(input.path());
  if (head.starts_with(kNpyMagic))
    return from_tensor(parse_npy(copy_file(input)), names_beside(input.path(), kNpyNames));
  return read_text(input, threads);
}

}  // namespace

Vectors from_tensor(const Tensor& tensor, std::optional<Names> names) {
  if (tensor.shape.size() != 2 || tensor.size() == 0 ||
      std::max(tensor.shape[0], tensor.shape[1]) > kMaxNodes) {
    throw BadValue("the array is not a table with a row for each vector");
  }
  const std::uint64_t rows = tensor.shape[0];
  const std::uint64_t width = tensor.shape[1];
  if (!names) names = Names::numbered(static_cast<uint32_t>(rows));
  if (names->size() != rows)
    throw BadValue(fmt::format("there are {} vectors but {} names", rows, names->size()));
  if (tensor.kind == 'f' && tensor.item_bytes == sizeof(float) && !tensor.column_major &&
      reinterpret_cast<std::uintptr_t>(tensor.bytes.data()) % sizeof(float) == 0) {
    return {*names, static_cast<uint32_t>(width), tensor.bytes.as<float>()};
  }
  std::vector<float> values(tensor.size());
  for (std::uint64_t at = 0; at < values.size(); ++at) {
    values[at] = static_cast<float>(
        tensor.number(tensor.column_major ? at % width * rows + at / width : at));
  }
  return {*names, static_cast<uint32_t>(width), Array<float>::adopt(std::move(values))};
}

Vectors read_vector_file(const std::string& path, unsigned threads) {
  Input input(path);
  try {
    const Vectors vectors = read_any(input, resolve_threads(threads));
    const Array<float> values = vectors.values();
    const auto bad =
        std::ranges::find_if_not(values, [](float value) { return std::isfinite(value); });
    if (bad != values.end()) {
      throw BadValue(
          fmt::format("the vector of {} is not finite",
                      in_quotes(vectors.names()[(bad - values.begin()) / vectors.dimensions()])));
    }
    return {vectors.names(), vectors.dimensions(), values};
  } catch (const BadValue& fault) {
    input.fail(fault.what());
  }
}

}  // namespace warpwalk
