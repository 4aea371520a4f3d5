// Tells a matrix from a table of edges, by its first rows.
#include <algorithm>

#include "base/options/choices.h"
#include "io/graphs/dense_matrix.h"
#include "io/graphs/edge_ends.h"
#include "io/text/headings.h"
#include "io/text/weights.h"

namespace warpwalk {
namespace {

bool is_zero(const std::string& field) {
  return is_missing(field) ||
         (is_number(field) && field.find_first_of("123456789") >= field.find_first_of("eE") &&
          field.find_first_of("iI") == std::string::npos);
}

/// The table's first rows, seen as a matrix.
class Cells {
 public:
  explicit Cells(const TableLayout& layout) : layout_(layout), body_(layout.sample) {
    Row top = layout.header;
    if (top.empty() && body_.size() > 1 && holds_labels(body_[0])) {
      top = body_[0];
      body_ = body_.subspan(1);
      shape_.skips_first_row = true;
      if (top.size() + 1 == layout.width) top.insert(top.begin(), "");
      top.resize(layout.width);
    }
    const ColumnValues first(body_, 0);
    shape_.has_row_labels = !first.values().empty() && !first.are_numbers();
    if (top.empty()) {
      // A data frame's index, with no header above it.
      shape_.has_row_labels |=
          layout.width > 4 && first.rise() && first.all_differ() && has_zeros(1);
      return;
    }
    // Numbers in the first column are labels unless their heading is like the others.
    shape_.has_row_labels |=
        top[0].empty() || (first.all_differ() && !first.are_fractions() &&
                           !(is_square() && has_zero_diagonal()) && !continues(top[0], top[1]));
    if (shape_.has_row_labels) shape_.corner = top[0];
    shape_.column_labels.assign(top.begin() + (shape_.has_row_labels ? 1 : 0), top.end());
  }

  const MatrixShape& shape() const { return shape_; }

  bool are_numbers() const {
    return columns() > 1 && std::ranges::all_of(body_, [&](const Row& row) {
             return row.size() >= layout_.width && filled_width(row, ',') <= layout_.width &&
                    std::all_of(row.end() - static_cast<std::ptrdiff_t>(row.size() - offset()),
                                row.end(), is_value);
           });
  }

  bool are_sparse() const {
    if (body_.size() < 2 || (columns() < 3 && !has_text_labels())) return false;
    if (are_binary()) return true;
    for (std::size_t column = 0; column < std::min<std::size_t>(columns(), 3); ++column) {
      if (!has_zeros(column)) return false;
    }
    return body_.size() > 3 || columns() > 3 || has_text_labels();
  }

  /// Three edges with weights are square too, so a small matrix must show more.
  bool are_adjacency() const {
    if (!is_square() || columns() < 3) return false;
    const bool regular = are_binary() || is_symmetric();
    return columns() > 3 ? regular || has_zero_diagonal() : regular && has_zero_diagonal();
  }

  bool has_same_labels() const {
    const std::set<std::string_view> known(shape_.column_labels.begin(),
                                           shape_.column_labels.end());
    return shape_.has_row_labels && is_square() && (columns() > 3 || has_text_labels()) &&
           ColumnValues(body_, 0).all_differ() &&
           std::ranges::all_of(body_, [&](const Row& row) { return known.contains(row[0]); });
  }

  bool has_both_labels() const {
    return shape_.has_row_labels && !shape_.column_labels.empty() &&
           ColumnValues(body_, 0).all_differ();
  }
  bool has_text_labels() const {
    return shape_.has_row_labels && !ColumnValues(body_, 0).are_numbers();
  }

 private:
  /// Whether a fifth of the column or more is zero.
  bool has_zeros(std::size_t column) const {
    std::size_t zeros = 0;
    for (std::size_t row = 0; row < body_.size(); ++row)
      zeros += is_zero(cell(row, column)) ? 1 : 0;
    return 5 * zeros >= body_.size();
  }

  bool holds_labels(const Row& row) const {
    const auto is_rise = [](const std::string& a, const std::string& b) {
      return parse_count(a) && parse_count(a) < parse_count(b);
    };
    const bool are_ids =
        row.size() > 4 && std::ranges::adjacent_find(row, std::not_fn(is_rise)) == row.end();
    if (are_ids && std::ranges::count_if(body_[1], is_zero) > 1) return true;
    if (row.size() + 1 == layout_.width || row[0].empty()) return true;
    if (!std::all_of(row.begin() + 1, row.end(), is_value)) return true;
    return !is_value(row[0]) && (is_value(body_[1][0]) || is_usual_heading(row[0]));
  }

  std::size_t offset() const { return shape_.has_row_labels ? 1 : 0; }
  std::size_t columns() const { return layout_.width - offset(); }
  const std::string& cell(std::size_t row, std::size_t column) const {
    static const std::string absent;
    return column + offset() < body_[row].size() ? body_[row][column + offset()] : absent;
  }
  bool is_square() const {
    return layout_.sample_is_all ? body_.size() == columns() : body_.size() <= columns();
  }

  template <class Test>
  bool holds_for_pairs(std::size_t columns, Test test) const {
    for (std::size_t row = 0; row < body_.size(); ++row) {
      for (std::size_t column = 0; column < columns; ++column) {
        if (!test(row, column)) return false;
      }
    }
    return true;
  }
  bool are_binary() const {
    return holds_for_pairs(columns(), [&](std::size_t row, std::size_t column) {
      return is_zero(cell(row, column)) || parse_number(cell(row, column)) == 1;
    });
  }
  bool is_symmetric() const {
    return holds_for_pairs(body_.size(),
                           [&](std::size_t a, std::size_t b) { return cell(a, b) == cell(b, a); });
  }
  bool has_zero_diagonal() const {
    return holds_for_pairs(1,
                           [&](std::size_t row, std::size_t) { return is_zero(cell(row, row)); });
  }

  const TableLayout& layout_;
  std::span<const Row> body_;
  MatrixShape shape_;
};

bool is_wide_enough(const TableLayout& layout) {
  return layout.width > 2 && !layout.sample.empty();
}

}  // namespace

bool could_be_matrix(const TableLayout& layout) {
  return is_wide_enough(layout) && Cells(layout).are_numbers();
}

bool has_matrix_cells(const TableLayout& layout) {
  if (!is_wide_enough(layout)) return false;
  const Cells cells(layout);
  return cells.are_numbers() && (cells.are_sparse() || cells.are_adjacency());
}

MatrixShape matrix_shape(const TableLayout& layout) {
  if (layout.width < 2 || layout.sample.empty())
    throw BadValue("a matrix needs rows of two cells or more");
  return Cells(layout).shape();
}

bool has_matrix_labels(const TableLayout& layout) {
  if (layout.width <= 3) return false;
  const Cells cells(layout);
  return cells.has_both_labels() && (cells.has_text_labels() || layout.header.empty());
}

std::optional<MatrixShape> find_matrix(const TableLayout& layout, const ReadOptions& options) {
  const auto format = choice_named<GraphFormat>(options.format);
  if (format == GraphFormat::kMatrix) return matrix_shape(layout);
  const bool chooses_columns = !(options.source + options.target + options.weight).empty();
  const bool is_own = !layout.preamble.empty() && layout.preamble[0].starts_with(kEdgeListBanner);
  if (format == GraphFormat::kEdgeList || chooses_columns || is_own || !is_wide_enough(layout))
    return std::nullopt;
  const Cells cells(layout);
  if (!cells.are_numbers()) return std::nullopt;
  if (cells.has_same_labels()) return cells.shape();
  if (named_ends(layout) || layout.find(kWeightNames)) return std::nullopt;
  const bool two_mode =
      cells.has_both_labels() &&
      (cells.are_sparse() || (cells.has_text_labels() && cells.shape().corner.empty()));
  return two_mode || cells.are_adjacency() ? std::optional(cells.shape()) : std::nullopt;
}

}  // namespace warpwalk
