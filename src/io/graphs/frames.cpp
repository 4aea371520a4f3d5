// Tables in memory, by the same rules as files.
#include "warpwalk/frames.h"

#include <fmt/format.h>

#include "base/parallel.h"
#include "io/graphs/dense_matrix.h"
#include "io/graphs/edge_columns.h"
#include "io/graphs/formats.h"
#include "warpwalk/options.h"

namespace warpwalk {
namespace {

/// The table as its file would be, with the index as a first column that has no heading.
TableLayout with_index(FrameSample sample, const TableRequest& request) {
  sample.header.insert(sample.header.begin(), "");
  for (std::size_t row = 0; row < sample.rows.size(); ++row)
    sample.rows[row].insert(sample.rows[row].begin(), sample.row_labels.at(row));
  return layout_of(std::move(sample.header), std::move(sample.rows), sample.all_rows, request);
}

}  // namespace

FramePlan plan_edges(const FrameSample& sample, const ReadOptions& options,
                     const Monitor& monitor) {
  validate(options);
  const TableRequest request = edge_table_request(options);
  const TableLayout layout = layout_of(sample.header, sample.rows, sample.all_rows, request);
  if (layout.sample.empty()) throw InputError("the table has no rows");
  FramePlan plan{.first_row = sample.rows.size() - layout.sample.size()};
  std::optional<MatrixShape> matrix;
  if (!sample.row_labels.empty()) {
    const TableLayout indexed = with_index(sample, request);
    if (could_be_matrix(indexed)) matrix = find_matrix(indexed, options);
  }
  plan.labels_in_index = matrix.has_value();
  if (!matrix) matrix = find_matrix(layout, options);
  if (matrix) {
    plan.first_row += matrix->skips_first_row ? 1 : 0;
    plan.labels_in_column = matrix->has_row_labels && !plan.labels_in_index;
    plan.column_labels = matrix->column_labels;
    plan.corner = matrix->corner;
    return plan;
  }
  GraphBuilder builder(options, 1, monitor);
  const EdgeColumns columns = choose_edge_columns(layout, builder);
  if (columns.weight_is_guessed) {
    const ColumnValues weights = layout.values(*columns.weight);
    for (const std::string_view field : weights.values())
      check_guessed_weight(field, parse_number(field));
  }
  monitor.note(columns.describe(layout));
  columns.warn_of_unused(layout, options, monitor);
  plan.ends = {columns.source, columns.target};
  plan.weight = columns.weight;
  plan.direction = columns.type;
  plan.bipartite = options.bipartite.value_or(columns.kinds != Kinds::kOne);
  if (columns.kinds == Kinds::kOpen && !options.bipartite)
    plan.question = sides_question(columns.ends(layout));
  return plan;
}

Graph make_graph(const FramePlan& matrix, std::span<const std::string> row_labels,
                 std::span<const double> cells, std::size_t columns, const ReadOptions& options,
                 unsigned threads, const Monitor& monitor) {
  validate(options);
  const std::size_t rows = columns == 0 ? 0 : cells.size() / columns;
  if (rows == 0 || rows * columns != cells.size() ||
      (!row_labels.empty() && row_labels.size() != rows) ||
      (!matrix.column_labels.empty() && matrix.column_labels.size() != columns))
    throw InputError("the matrix's cells and labels do not fit each other");
  const Phase phase(monitor, "building the graph");
  GraphBuilder builder(options, resolve_threads(threads), monitor);
  DenseMatrix dense({matrix.column_labels, matrix.corner, !row_labels.empty()}, columns);
  for (std::size_t row = 0; row < rows; ++row) {
    check_stop();
    dense.add_row(row_labels.empty() ? "" : row_labels[row], cells.subspan(row * columns, columns),
                  builder);
  }
  std::move(dense).add_to(builder);
  return NodeFiles(options).finish(std::move(builder));
}

}  // namespace warpwalk
