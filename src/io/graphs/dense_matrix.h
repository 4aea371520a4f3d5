// Adjacency and two-mode matrices that have a cell for every pair.
#pragma once

#include <optional>

#include "graph/builder.h"
#include "io/text/table_layout.h"

namespace warpwalk {

/// Where a table that is a matrix has its labels.
struct MatrixShape {
  Row column_labels;             ///< Empty if the columns have none.
  std::string corner;            ///< The heading of the row labels.
  bool has_row_labels = false;   ///< In the first column.
  bool skips_first_row = false;  ///< The column labels are in the layout's first row of data.
};

/// For a table that is known to be a matrix. Throws BadValue.
MatrixShape matrix_shape(const TableLayout& layout);
/// Nothing unless --format says that the table is a matrix, or it can hardly be anything else.
std::optional<MatrixShape> find_matrix(const TableLayout& layout, const ReadOptions& options);
/// Whether it holds only numbers, apart from labels.
bool could_be_matrix(const TableLayout& layout);
/// Whether those numbers are zero too often to be ids.
bool has_matrix_cells(const TableLayout& layout);
/// Whether its rows and its columns have labels that a table of edges would not.
bool has_matrix_labels(const TableLayout& layout);

/// Collects the cells that are not zero.
class DenseMatrix {
 public:
  DenseMatrix(MatrixShape shape, std::size_t columns)
      : shape_(std::move(shape)), columns_(columns) {}

  /// `label` is not used unless the shape has row labels. NaN is no edge. Throws BadValue.
  void add_row(std::string_view label, std::span<const double> cells, const GraphBuilder& builder);
  /// Rows and columns are one set of nodes if they have the same labels. Throws BadValue.
  void add_to(GraphBuilder& builder) &&;

 private:
  MatrixShape shape_;
  std::size_t columns_;
  Row row_labels_;
  std::uint32_t rows_ = 0;
  std::vector<EdgeBlock> blocks_;
  bool all_ones_ = true;
};

void read_dense_matrix(Input& input, const TableLayout& layout, const MatrixShape& shape,
                       GraphBuilder& builder);

}  // namespace warpwalk
