// A randomised factorisation of a sparse matrix, by subspace iteration (Halko et al., 2011). The
// tall matrices stay in their tables, on any back end; only squares of their width reach the host.
#pragma once

#include <vector>

#include "common/product/product.h"
#include "linear/eigenpairs.h"

namespace warpwalk {

/// The principal axes of a product's rows, with the sum of squares along each, the smallest first.
Eigenpairs<double> principal_axes(const ProductEngine& product, const TableView& shape);

/// For `finish_with`: the axes, each times its scale, and the most important first.
std::vector<float> scaled_axes(const Eigenpairs<double>& axes, const Eigen::VectorXd& scales);

struct Iteration {
  uint32_t rounds = 1;
  /// With a length, each product's rows are scaled to it. That keeps every row within the range of
  /// halves, and one whitening in each round is then enough.
  float row_length = 0;
  Multiplier first_multiplier = Multiplier::kParts;  ///< For the first product of each round.
};

/// Each round sets `left` to `matrix` times `right`, and `right` to `transposed` times `left`.
/// `right` comes in random. With no row length, it leaves with the leading right singular vectors
/// as its columns, the most important first; columns that are only rounding are zero.
void factorise(ProductEngine& matrix, ProductEngine& transposed, const TableView& left,
               const TableView& right, Iteration iteration);

}  // namespace warpwalk
