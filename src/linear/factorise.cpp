#include "linear/factorise.h"

#include <Eigen/Cholesky>

#include "linear/matrix.h"

namespace warpwalk {
namespace {

/// A sum of squares under this share of the largest is lost in the rounding of floats.
constexpr double kRounding = 3e-7;

std::vector<float> floats_of(const Eigen::MatrixXd& square) {
  const Matrix floats = square.cast<float>();
  return {floats.data(), floats.data() + floats.size()};
}

/// Runs the whole product, and stores its rows if `table` has values.
Eigen::MatrixXd gram_of(const ProductEngine& product, const TableView& table) {
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> gram(table.stride,
                                                                              table.stride);
  product.run(0, table.rows,
              {.table = table, .gram = {gram.data(), static_cast<size_t>(gram.size())}});
  return gram.topLeftCorner(table.dimensions, table.dimensions);
}

/// Axes that make the columns orthonormal. Cholesky's method finds them ten times as fast as
/// eigenvectors would. Its diagonal is raised until rounding cannot make it fail.
std::vector<float> quick_whitening(const Eigen::MatrixXd& gram) {
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(gram.rows(), gram.cols());
  Eigen::LLT<Eigen::MatrixXd> roots;
  double raise = kRounding * std::max(gram.trace(), 1e-30);
  for (; roots.compute(gram + raise * identity).info() != Eigen::Success && std::isfinite(raise);)
    raise *= 10;
  return floats_of(roots.matrixU().solve(identity));
}

std::vector<float> ordered_whitening(const Eigen::MatrixXd& gram) {
  const Eigenpairs axes = eigenpairs_of(gram);
  const Eigen::ArrayXd squares = axes.values;
  return scaled_axes(axes, (squares > kRounding * squares.maxCoeff()).select(squares.rsqrt(), 0));
}

template <class Whitening>
void multiply_and_whiten(ProductEngine& product, const Factor& from, const TableView& to,
                         Whitening whitening, float row_length) {
  product.multiply_by(from);
  const std::vector<float> axes = whitening(gram_of(product, to));
  product.multiply_by({.multiplier = Multiplier::kIdentity, .table = to});
  product.finish_with(axes, row_length);
  product.run(0, to.rows, {.table = to});
}

}  // namespace

Eigenpairs<double> principal_axes(const ProductEngine& product, const TableView& shape) {
  return eigenpairs_of(gram_of(
      product, {.rows = shape.rows, .dimensions = shape.dimensions, .stride = shape.stride}));
}

std::vector<float> scaled_axes(const Eigenpairs<double>& axes, const Eigen::VectorXd& scales) {
  return floats_of((axes.vectors * scales.asDiagonal()).rowwise().reverse());
}

void factorise(ProductEngine& matrix, ProductEngine& transposed, const TableView& left,
               const TableView& right, Iteration iteration) {
  const float length = iteration.row_length;
  const Factor first{iteration.first_multiplier, right};
  for (uint32_t round = 1; round <= iteration.rounds; ++round) {
    if (length == 0) {
      multiply_and_whiten(matrix, first, left, quick_whitening, 0);
    } else {
      matrix.multiply_by(first);
      matrix.finish_with({}, length);
      matrix.run(0, left.rows, {.table = left});
    }
    const bool ordered = length == 0 && round == iteration.rounds;
    multiply_and_whiten(transposed, {.table = left}, right,
                        ordered ? ordered_whitening : quick_whitening, length);
    count_done("rounds", 1);
  }
}

}  // namespace warpwalk
