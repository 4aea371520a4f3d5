// The sparse product and the factorisation, against dense matrices of doubles.
#include <random>

#include "linear/factorise.h"
#include "linear/matrix.h"
#include "support/devices.h"

namespace warpwalk::testing {
namespace {

using Eigen::MatrixXd;

/// Owns the arrays behind one part of a matrix.
struct Compressed {
  explicit Compressed(const MatrixXd& dense) {
    for (Eigen::Index row = 0; row < dense.rows(); ++row) {
      for (uint32_t column = 0; column < dense.cols(); ++column) {
        if (dense(row, column) == 0) continue;
        columns.push_back(column);
        values.push_back(static_cast<float>(dense(row, column)));
      }
      offsets.push_back(columns.size());
    }
  }

  SparseRows rows() const {
    return {offsets.data(), columns.data(), values.data(), columns.size()};
  }

  std::vector<uint64_t> offsets{0};
  std::vector<uint32_t> columns;
  std::vector<float> values;
};

/// One row in 300 is full, and so is cut into pieces. Some of the others are empty.
MatrixXd skewed(Eigen::Index size, uint32_t seed) {
  std::mt19937 random(seed);
  return MatrixXd::NullaryExpr(size, size, [&](Eigen::Index row, Eigen::Index) {
    return row % 300 == seed || random() % size < 2 ? static_cast<double>(1 + random() % 4) : 0.0;
  });
}

MatrixXd dense_of(const Table& table) {
  Matrix values(table.view().rows, table.view().dimensions);
  table.read_rows(0, values_of(values));
  return values.cast<double>();
}

double largest_error(const MatrixXd& found, const MatrixXd& expected) {
  return (found - expected).cwiseAbs().maxCoeff<Eigen::PropagateNaN>() /
         expected.cwiseAbs().maxCoeff();
}

class ProductTest : public DeviceTest {};

TEST_P(ProductTest, EveryStepAgreesWithDoubles) {
  constexpr uint32_t kRows = 301;
  const std::array dense{skewed(kRows, 0), skewed(kRows, 7)};
  const std::array parts{Compressed(dense[0]), Compressed(dense[1])};
  const Eigen::VectorXd scales = Eigen::VectorXd::LinSpaced(kRows, 0.5, 2);
  const Eigen::VectorXf diagonal = Eigen::VectorXf::LinSpaced(kRows, 3, 1);
  MatrixXd matrix = scales.asDiagonal() * (dense[0] + dense[1]);
  matrix.diagonal() += diagonal.cast<double>();
  for (const auto& [width, half] : {std::pair(5U, false), {20U, true}, {140U, false}}) {
    const auto table = backend().make_table(kRows, width, {1, 1, 0, half});
    const auto added = backend().make_table(kRows, width, {2, 1, 0, half});
    const auto stored = backend().make_table(kRows, width, {.half = half});
    const Matrix axes = dense_of(*added).topRows(width).cast<float>();
    const MatrixXd factor = (dense_of(*table) + 0.5 * dense_of(*added)).rowwise().normalized();
    const MatrixXd expected = 3 * (matrix * factor * axes.cast<double>()).rowwise().normalized();

    const auto engine = backend().make_product(
        {kRows, {parts[0].rows(), parts[1].rows()}, scales.data(), diagonal.data()}, width,
        UINT32_MAX);
    engine->multiply_by({Multiplier::kPartsAndDiagonal, table->view(), added->view(), 0.5F, true});
    engine->finish_with(values_of(axes), 3);
    Matrix values(kRows, width);
    const uint32_t stride = table->view().stride;
    std::vector<double> gram(size_t{stride} * stride, 1);
    engine->run(0, kRows, {stored->view(), values_of(values), gram});
    EXPECT_LT(largest_error(values.cast<double>(), expected), 1e-5) << width;
    EXPECT_LT(largest_error(dense_of(*stored), expected), half ? 1e-3 : 1e-5) << width;
    const MatrixXd found = MatrixXd::Map(gram.data(), stride, stride)
                               .topLeftCorner(width, width)
                               .selfadjointView<Eigen::Upper>();
    EXPECT_LT(largest_error(found, expected.transpose() * expected), 1e-5) << width;
  }
}

TEST_P(ProductTest, TheBitsDependOnNeitherTheRangeNorTheRoom) {
  // With no room, a GPU takes these rows in two blocks.
  constexpr uint32_t kRows = 2 * 1051;
  constexpr uint32_t kWidth = 128;
  const Compressed part(skewed(kRows, 3));
  const auto table = backend().make_table(kRows, kWidth, {.seed = 1, .amplitude = 1});
  const auto run = [&](uint64_t room, uint32_t step) {
    const auto engine = backend().make_product({kRows, {part.rows()}}, kWidth, room);
    engine->multiply_by({.table = table->view()});
    std::vector<double> gram(size_t{kWidth} * kWidth);
    engine->run(0, kRows, {.gram = gram});
    std::vector<float> values(size_t{kRows} * kWidth);
    for (uint32_t first = 0; first < kRows; first += step)
      engine->run(
          first, step,
          {.values = std::span(values).subspan(size_t{first} * kWidth, size_t{step} * kWidth)});
    return std::pair(values, gram);
  };
  EXPECT_TRUE(run(0, kRows) == run(UINT32_MAX, kRows / 2));
}

TEST_P(ProductTest, TheFactorisationFindsTheLeadingSingularVectors) {
  // Three strong blocks of different sizes stand out from a weak diagonal.
  MatrixXd dense = 0.1 * MatrixXd::Identity(40, 30);
  dense.block(0, 0, 20, 15).array() += 1;
  dense.block(20, 15, 12, 10).array() += 1;
  dense.block(32, 25, 8, 5).array() += 1;
  const std::array parts{Compressed(dense), Compressed(dense.transpose())};
  const auto left = backend().make_table(40, 3, {});
  const auto right = backend().make_table(30, 3, {.seed = 1, .amplitude = 1});
  factorise(*backend().make_product({40, {parts[0].rows()}}, 3, UINT32_MAX),
            *backend().make_product({30, {parts[1].rows()}}, 3, UINT32_MAX), left->view(),
            right->view(), {.rounds = 2});
  const MatrixXd exact =
      eigenpairs_of(MatrixXd(dense.transpose() * dense)).vectors.rightCols(3).rowwise().reverse();
  EXPECT_LT(
      largest_error((exact.transpose() * dense_of(*right)).cwiseAbs(), MatrixXd::Identity(3, 3)),
      1e-3);
}

RUN_ON_EVERY_DEVICE(ProductTest);

}  // namespace
}  // namespace warpwalk::testing
