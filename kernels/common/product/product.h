// A sparse matrix times a table, with a small dense matrix after it: see docs/method.md.
//
// A row of the product is a sum of terms, each a row of the table times a number. So that a hub
// never keeps one thread busy for long, the entries are cut into pieces of a fixed length. A piece
// that lies within one row is summed beforehand, and is then a single term of that row:
//
//   entries   |  piece 0  |  piece 1  |  piece 2  |  piece 3  |
//   rows      | a |b|  c  :   whole   :   whole   :  | d |  e |
//
// The order of every sum is fixed, so the result depends on neither the threads nor the memory.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/table.h"

namespace warpwalk {

/// Compressed sparse rows.
struct SparseRows {
  const uint64_t* offsets = nullptr;
  const uint32_t* columns = nullptr;
  const float* values = nullptr;  ///< Null if every entry is 1.
  uint64_t entries = 0;
};

/// A directed graph has a part for each direction.
inline constexpr uint32_t kSparseParts = 2;

/// The sum of the parts with each row scaled, plus a diagonal. Null scales are all 1.
struct SparseMatrix {
  uint32_t rows = 0;
  SparseRows parts[kSparseParts];
  const double* scales = nullptr;  ///< Doubles, because an entry may be any float.
  const float* diagonal = nullptr;
};

/// What the table is multiplied by.
enum class Multiplier : std::uint8_t { kParts, kPartsAndDiagonal, kIdentity };

/// The dense side of a product: `table` plus `share` times `added`.
struct Factor {
  Multiplier multiplier = Multiplier::kParts;
  TableView table;
  TableView added;
  float share = 0;
  bool unit_rows = false;  ///< For a square matrix: whether its rows are first scaled to length 1.
};

/// Where the rows of a product go. Each of the three may be left empty.
struct ProductOutputs {
  TableView table;          ///< It may be the factor's own only under `kIdentity`.
  std::span<float> values;  ///< Host memory, without padding.
  std::span<double> gram;   ///< The lower triangle of the sum of yᵀy, in `stride` rows.
};

class ProductEngine {
 public:
  virtual ~ProductEngine() = default;
  /// The tables must stay as they are until the last `run`. This undoes `finish_with`.
  virtual void multiply_by(const Factor& factor) = 0;
  /// From now on each row is multiplied by `axes`, a square of the dimensions, and then scaled to
  /// `length`. Empty axes and a length of zero each leave their step out.
  virtual void finish_with(std::span<const float> axes, float length) = 0;
  /// A row has the same bits in any range. Several threads may ask for `values` at once.
  virtual void run(uint32_t first, uint32_t count, const ProductOutputs& outputs) const = 0;
};

/// At this length, the sums of pieces take at most one byte for each entry.
WW_HOST_DEVICE inline uint32_t piece_entries(uint32_t stride) { return stride * sizeof(float); }

struct Term {
  const char* row;
  float weight;
  bool half;
};

/// A product, with what an engine has worked out for it beforehand.
struct ProductPlan {
  SparseMatrix matrix;
  Factor factor;
  const float* factor_scales = nullptr;  ///< Per row of the factor, under `unit_rows`.
  float* piece_sums[kSparseParts] = {};

  WW_HOST_DEVICE uint32_t stride() const { return factor.table.stride; }
  WW_HOST_DEVICE uint64_t pieces(uint32_t part) const {
    return factor.multiplier == Multiplier::kIdentity
               ? 0
               : matrix.parts[part].entries / piece_entries(stride());
  }

  template <class Visit>
  WW_HOST_DEVICE void visit_factor_row(uint32_t row, float weight, Visit& visit) const {
    if (factor_scales != nullptr) weight *= factor_scales[row];
    visit(Term{factor.table.row_start(row), weight, factor.table.half});
    if (factor.share != 0)
      visit(Term{factor.added.row_start(row), weight * factor.share, factor.added.half});
  }

  template <class Visit>
  WW_HOST_DEVICE void visit_entries(const SparseRows& part, uint32_t row, uint64_t begin,
                                    uint64_t end, Visit& visit) const {
    const double scale = matrix.scales != nullptr ? matrix.scales[row] : 1;
    const auto unweighted = static_cast<float>(scale);
    for (uint64_t entry = begin; entry < end; ++entry) {
      visit_factor_row(
          part.columns[entry],
          part.values != nullptr ? static_cast<float>(scale * part.values[entry]) : unweighted,
          visit);
    }
  }

  /// A piece that does not lie within one row has no terms.
  template <class Visit>
  WW_HOST_DEVICE void visit_piece(uint32_t part, uint64_t piece, Visit& visit) const {
    const SparseRows& sparse = matrix.parts[part];
    const uint64_t begin = piece * piece_entries(stride());
    const uint64_t end = begin + piece_entries(stride());
    uint32_t row = 0;
    for (uint32_t beyond = matrix.rows; beyond - row > 1;) {
      const uint32_t middle = row + (beyond - row) / 2;
      (sparse.offsets[middle] <= begin ? row : beyond) = middle;
    }
    if (end <= sparse.offsets[row + 1]) visit_entries(sparse, row, begin, end, visit);
  }

  template <class Visit>
  WW_HOST_DEVICE void visit_row(uint32_t row, Visit& visit) const {
    if (factor.multiplier == Multiplier::kIdentity) return visit_factor_row(row, 1, visit);
    if (factor.multiplier == Multiplier::kPartsAndDiagonal)
      visit_factor_row(row, matrix.diagonal[row], visit);
    const uint32_t length = piece_entries(stride());
    for (uint32_t part = 0; part < kSparseParts; ++part) {
      const SparseRows& sparse = matrix.parts[part];
      if (sparse.entries == 0) continue;
      uint64_t begin = sparse.offsets[row];
      const uint64_t end = sparse.offsets[row + 1];
      if (end - begin >= length) {
        uint64_t piece = divide_up(begin, length);
        visit_entries(sparse, row, begin, piece * length, visit);
        for (; (piece + 1) * length <= end; ++piece)
          visit(Term{reinterpret_cast<const char*>(piece_sums[part] + piece * stride()), 1, false});
        begin = piece * length;
      }
      visit_entries(sparse, row, begin, end, visit);
    }
  }
};

/// The factor that scales a row with this sum of squares to `length`; 1 for a length of zero.
WW_HOST_DEVICE inline float to_length(float length, float sum_of_squares) {
  return length == 0 ? 1 : length * to_unit_length(sum_of_squares);
}

/// `axes` with its rows and columns padded as the table's are. Empty axes stay empty.
inline std::vector<float> padded(std::span<const float> axes, const TableView& table) {
  std::vector<float> square(axes.empty() ? 0 : size_t{table.stride} * table.stride);
  for (size_t row = 0; row * table.dimensions < axes.size(); ++row)
    std::copy_n(&axes[row * table.dimensions], table.dimensions, &square[row * table.stride]);
  return square;
}

/// The most that a GPU takes for its two blocks of rows.
inline constexpr uint64_t kMostBlockBytes = 32 << 20;

}  // namespace warpwalk
