#include "io/graphs/dense_matrix.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

#include "common/random.h"
#include "io/graphs/formats.h"
#include "io/text/headings.h"
#include "io/text/weights.h"

namespace warpwalk {
namespace {

Row numbered(std::size_t count) {
  Row labels;
  for (std::size_t i = 0; i < count; ++i) labels.push_back(fmt::to_string(i));
  return labels;
}

NameTable distinct(const Row& labels) {
  NameTable table;
  for (const std::string& label : labels) table.add_new(label);
  return table;
}

/// R makes identifiers of the columns' labels: HLA.1 for the row HLA-1, and X1 or V1 for the row 1.
bool are_identifiers_for(const Row& columns, const Row& rows) {
  return std::ranges::equal(columns, rows, [](const std::string& column, const std::string& row) {
    std::string dotted = row;
    std::ranges::replace_if(
        dotted, [](unsigned char c) { return c != '_' && (c == ' ' || std::ispunct(c) != 0); },
        '.');
    return to_lower(column) == to_lower(row) || column == dotted || column == 'V' + dotted ||
           column == 'X' + dotted;
  });
}

bool is_total(const std::string& label) {
  return label == "All" || label == "Total" || label == "Sum";
}

/// Whether both halves have cells, and they differ. Sums that ignore order show it in one pass.
bool is_asymmetric(const std::vector<EdgeBlock>& blocks) {
  std::array<uint64_t, 2> halves{};
  for (const EdgeBlock& block : blocks) {
    for (std::size_t i = 0; i < block.size(); ++i) {
      const auto [low, high] = std::minmax(block.ends[2 * i], block.ends[2 * i + 1]);
      const uint32_t weight = block.weights.empty() ? 0 : std::bit_cast<uint32_t>(block.weights[i]);
      if (low != high)
        halves[low == block.ends[2 * i] ? 0 : 1] +=
            mix_bits(mix_bits(uint64_t{low} << 32 | high) + weight);
    }
  }
  return halves[0] != halves[1] && halves[0] != 0 && halves[1] != 0;
}

}  // namespace

void DenseMatrix::add_row(std::string_view label, std::span<const double> cells,
                          const GraphBuilder& builder) {
  if (shape_.has_row_labels) row_labels_.emplace_back(label);
  for (std::uint32_t column = 0; column < cells.size(); ++column) {
    if (cells[column] == 0 || std::isnan(cells[column])) continue;
    if (blocks_.empty() || blocks_.back().size() == EdgeBlock::kUsualSize) blocks_.emplace_back();
    blocks_.back().ends.insert(blocks_.back().ends.end(), {rows_, column});
    if (builder.wants_weights()) blocks_.back().weights.push_back(checked_weight(cells[column]));
    all_ones_ = all_ones_ && cells[column] == 1;
  }
  ++rows_;
}

void DenseMatrix::add_to(GraphBuilder& builder) && {
  Row& rows = row_labels_;
  Row& columns = shape_.column_labels;
  const bool square = rows_ == columns_;
  const bool has_both = !rows.empty() && !columns.empty();
  if (columns.empty()) columns = square && !rows.empty() ? rows : numbered(columns_);
  if (rows.empty()) rows = square ? columns : numbered(rows_);
  if (are_identifiers_for(columns, rows)) columns = rows;
  if (has_both && is_total(rows.back()) && rows.back() == columns.back())
    throw BadValue("the last row and column of the matrix seem to hold totals; remove them");
  const NameTable row_table = distinct(rows);
  const bool same = distinct(columns).size() == rows_ &&
                    std::ranges::all_of(columns, [&](const std::string& label) {
                      return row_table.find(label) != kNoNode;
                    });
  // A pivot table's corner says what its rows are. Its columns may have the same numbers by chance.
  const bool is_pivot = kinds_of(shape_.corner, "item") == Kinds::kTwo && is_number(columns[0]);
  if (!same && (!has_both || is_pivot) && builder.options().bipartite != false)
    builder.declare_bipartite();
  if (!same || is_pivot) builder.suspect_bipartite("the rows and the columns of the matrix");

  std::array<std::vector<uint32_t>, 2> nodes;
  for (const std::string& label : rows) nodes[0].push_back(builder.node(label, false));
  for (const std::string& label : columns) nodes[1].push_back(builder.node(label, true));
  for (EdgeBlock& block : blocks_) {
    for (std::size_t i = 0; i < block.ends.size(); ++i) block.ends[i] = nodes[i % 2][block.ends[i]];
    if (all_ones_ && !builder.needs_weights()) block.weights.clear();
  }
  if (!builder.bipartite() && !builder.options().directed && is_asymmetric(blocks_))
    builder.monitor().warn(
        "the matrix is not symmetric; it is read as directed only with --directed");
  for (EdgeBlock& block : blocks_) builder.add(std::exchange(block, {}));
  builder.monitor().note(fmt::format("a {} by {} matrix, {} labels", rows_, columns_,
                                     shape_.has_row_labels ? "with" : "without row"));
}

void read_dense_matrix(Input& input, const TableLayout& layout, const MatrixShape& shape,
                       GraphBuilder& builder) {
  const std::size_t first = shape.has_row_labels ? 1 : 0;
  const std::size_t columns = layout.width - first;
  const DecimalMark mark = layout.decimal_mark(builder.options().decimal, first, columns);
  DenseMatrix matrix(shape, columns);
  std::vector<double> cells(columns);
  bool skips = shape.skips_first_row;
  for_each_row(input, layout.dialect, [&](RowScanner& rows) {
    if (!layout.holds_data(rows) || std::exchange(skips, false)) return;
    const auto fields = rows.fields();
    layout.check_width(fields, layout.width);
    for (std::size_t column = 0; column < columns; ++column) {
      const std::string_view field = fields[first + column];
      const auto value = field == "0" || field.empty() ? 0 : mark.parse(field);
      if (!value && !is_missing(field))
        throw BadValue(fmt::format("the cell {} is not a number", in_quotes(field)));
      cells[column] = value.value_or(0);
    }
    matrix.add_row(fields[0], cells, builder);
  });
  std::move(matrix).add_to(builder);
}

void read_dense_matrix(Input& input, GraphBuilder& builder) {
  const TableLayout layout = read_layout(input, TableRequest::with(builder.options(), {}, {}));
  read_dense_matrix(input, layout, matrix_shape(layout), builder);
}

}  // namespace warpwalk
