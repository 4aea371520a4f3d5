// What scipy.sparse.save_npz writes (CSR, CSC or COO), and PecanPy's CSR or dense matrix with its
// IDs.
#include <fmt/format.h>

#include <cmath>

#include "base/limits.h"
#include "io/graphs/dense_matrix.h"
#include "io/graphs/formats.h"
#include "io/tensors/numpy.h"

namespace warpwalk {
namespace {

std::uint64_t index_at(const Tensor& tensor, std::uint64_t at, std::uint64_t bound) {
  const double value = tensor.number(at);
  if (!(value >= 0 && value < static_cast<double>(bound))) {
    throw BadValue(fmt::format("the index {} is outside the matrix", value));
  }
  return static_cast<std::uint64_t>(value);
}

class SparseReader {
 public:
  SparseReader(const NpzReader& archive, const GraphBuilder& builder)
      : archive_(archive),
        data_(archive.get("data")),
        wants_weights_(builder.wants_weights()),
        missing_weight_(builder.options().missing_weight.value_or(NAN)) {}

  std::array<std::uint64_t, 2> shape{};
  std::vector<EdgeBlock> blocks;

  void read_compressed(bool by_column) {
    const Tensor starts = archive_.get("indptr");
    const Tensor indices = archive_.get("indices");
    const std::uint64_t lines = shape[by_column ? 1 : 0];
    check(starts.size() == lines + 1 && indices.size() == data_.size() && starts.number(0) == 0);
    std::uint64_t at = 0;
    for (std::uint64_t line = 0; line < lines; ++line) {
      const std::uint64_t end = index_at(starts, line + 1, indices.size() + 1);
      for (check(end >= at); at < end; ++at) {
        check_stop_at(at);
        const std::uint64_t other = index_at(indices, at, shape[by_column ? 0 : 1]);
        add(by_column ? other : line, by_column ? line : other, at);
      }
    }
    check(at == indices.size());
  }

  void read_coordinates() {
    const auto both = archive_.find("coords");
    const Tensor rows = both ? *both : archive_.get("row");
    const Tensor columns = both ? *both : archive_.get("col");
    const std::uint64_t shift = both ? data_.size() : 0;
    check(rows.size() == shift + data_.size() && columns.size() == rows.size() &&
          !rows.column_major);
    for (std::uint64_t at = 0; at < data_.size(); ++at) {
      check_stop_at(at);
      add(index_at(rows, at, shape[0]), index_at(columns, shift + at, shape[1]), at);
    }
  }

 private:
  static void check(bool consistent) {
    if (!consistent) throw BadValue("the matrix's arrays do not fit each other");
  }

  void add(std::uint64_t row, std::uint64_t column, std::uint64_t at) {
    const bool boolean = data_.kind == 'b';
    if (boolean && data_.number(at) == 0) return;
    if (blocks.empty() || blocks.back().size() == EdgeBlock::kUsualSize) blocks.emplace_back();
    EdgeBlock& block = blocks.back();
    block.ends.insert(block.ends.end(),
                      {static_cast<uint32_t>(row), static_cast<uint32_t>(column)});
    if (boolean || !wants_weights_) return;
    try {
      const double weight = data_.number(at);
      block.weights.push_back(checked_weight(std::isnan(weight) ? missing_weight_ : weight));
    } catch (const BadValue& fault) {
      throw BadValue(fmt::format("row {}, column {}: {}", row, column, fault.what()));
    }
  }

  const NpzReader& archive_;
  Tensor data_;
  bool wants_weights_;
  double missing_weight_;
};

void read_dense(const Tensor& ids, const Tensor& data, GraphBuilder& builder) {
  const std::uint64_t size = ids.size();
  if (data.shape != std::vector{size, size})
    throw BadValue(
        "its data is not a square matrix with a row for each of its IDs; it may hold vectors, not "
        "a graph");
  MatrixShape shape{.has_row_labels = true};
  for (std::uint64_t row = 0; row < size; ++row) shape.column_labels.push_back(ids.text(row));
  DenseMatrix matrix(shape, size);
  std::vector<double> cells(size);
  for (std::uint64_t row = 0; row < size; ++row) {
    check_stop();
    for (std::uint64_t column = 0; column < size; ++column)
      cells[column] = data.number(data.column_major ? column * size + row : row * size + column);
    matrix.add_row(shape.column_labels[row], cells, builder);
  }
  std::move(matrix).add_to(builder);
}

}  // namespace

void read_sparse_npz(Input& input, GraphBuilder& builder) {
  const NpzReader archive(input.path());
  const auto format = archive.find("format");
  const auto ids = archive.find("IDs");
  if (format ? format->size() != 1 : !ids)
    throw BadValue(
        "this .npz is neither PecanPy's nor a sparse matrix; save the matrix with "
        "scipy.sparse.save_npz");
  if (!format && !archive.find("indptr")) return read_dense(*ids, archive.get("data"), builder);
  SparseReader reader(archive, builder);
  if (format) {
    const Tensor shape = archive.get("shape");
    if (shape.size() != 2) throw BadValue("the array does not have two dimensions");
    reader.shape = {index_at(shape, 0, kMaxNodes + 1), index_at(shape, 1, kMaxNodes + 1)};
  } else {
    reader.shape = {ids->size(), ids->size()};
  }
  const std::string layout = format ? format->text(0) : "csr";
  if (layout == "coo") {
    reader.read_coordinates();
  } else if (layout == "csr" || layout == "csc") {
    reader.read_compressed(layout == "csc");
  } else {
    throw BadValue(
        fmt::format("the layout is {}; save the matrix after .tocsr()", in_quotes(layout)));
  }
  builder.monitor().note(
      fmt::format("{}: a {} by {} sparse matrix", input.label(), reader.shape[0], reader.shape[1]));
  if (format)
    return add_matrix(reader.shape[0], reader.shape[1], 0, std::move(reader.blocks), builder);

  if (builder.bipartite()) throw BadValue("a matrix with one list of IDs cannot be --bipartite");
  std::vector<uint32_t> nodes;
  for (std::uint64_t row = 0; row < ids->size(); ++row)
    nodes.push_back(builder.node(ids->text(row)));
  for (EdgeBlock& block : reader.blocks) {
    for (uint32_t& end : block.ends) end = nodes[end];
    builder.add(std::exchange(block, {}));
  }
}

}  // namespace warpwalk
