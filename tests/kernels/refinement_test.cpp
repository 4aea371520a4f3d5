// Refined vectors, against the steps of docs/method.md on dense matrices of doubles.
#include "linear/eigenpairs.h"
#include "linear/matrix.h"
#include "support/devices.h"
#include "support/files.h"
#include "support/models.h"

namespace warpwalk::testing {
namespace {

using Eigen::MatrixXd;

MatrixXd dense_of(const Vectors& vectors) {
  return Matrix::Map(vectors.values().data(), vectors.rows(), vectors.dimensions()).cast<double>();
}

MatrixXd plainly_refined(const Graph& graph, MatrixXd rows) {
  MatrixXd weights = MatrixXd::Zero(graph.nodes(), graph.nodes());
  Eigen::VectorXd degrees = Eigen::VectorXd::Zero(graph.nodes());
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    for (uint64_t arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
      weights(node, graph.targets[arc]) += graph.weight(arc);
      ++degrees[node];
      if (!graph.directed) continue;
      weights(graph.targets[arc], node) += graph.weight(arc);
      ++degrees[graph.targets[arc]];
    }
  }
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    rows.row(node).normalize();
    if (degrees[node] == 0) continue;
    weights(node, node) += weights.row(node).sum() / degrees[node];
    weights.row(node) /= weights.row(node).sum();
  }
  const MatrixXd means = weights * rows;
  Eigenpairs axes = eigenpairs_of(
      MatrixXd(means.transpose() * (degrees.array() + 1).matrix().asDiagonal() * means));
  for (Eigen::Index axis = 0; axis < axes.values.size(); ++axis) {
    const double strength = std::max(16 * axes.values[axis] / axes.values.sum(), 1e-5);
    axes.vectors.col(axis) *= std::pow(strength, strength > 1 ? -0.25 : 0.0625);
  }
  MatrixXd refined = means * axes.vectors;
  for (auto row : refined.rowwise()) row = 2.5 * row.normalized();
  return refined;
}

/// A ring of 150 nodes with a hub, a loop, and three nodes with no edge.
Graph awkward(const ReadOptions& options, double weight_scale = 0) {
  std::vector<uint32_t> ends{5, 5};
  for (uint32_t node = 1; node < 150; ++node)
    ends.insert(ends.end(), {node, node % 149 + 1, node, 0});
  ends.insert(ends.end(), {0, 1});
  std::vector<double> weights;
  while (weight_scale != 0 && 2 * weights.size() < ends.size())
    weights.push_back(weight_scale * static_cast<double>(1 + weights.size() % 7));
  return make_graph(Names::numbered(153), ends, weights, options);
}

class RefinementTest : public DeviceTest {
 protected:
  void expect_agreement(const Graph& graph, TrainOptions options) const {
    options.walk_length = 4;
    options.num_walks = 1;
    const Model model = train(graph, options, seeded(device()));
    const MatrixXd found = dense_of(model.vectors);
    const MatrixXd expected =
        plainly_refined(graph, dense_of(model.inputs) +
                                   options.context_share.value_or(0) * dense_of(model.contexts));
    // Axes of equal strength may be turned into each other, which no dot product shows.
    EXPECT_LT((found * found.transpose() - expected * expected.transpose())
                  .cwiseAbs()
                  .maxCoeff<Eigen::PropagateNaN>(),
              1e-3);
    EXPECT_LT((found.col(0).cwiseAbs() - expected.rightCols(1).cwiseAbs()).cwiseAbs().maxCoeff(),
              1e-2);
  }
};

TEST_P(RefinementTest, AgreesWithHubsLoopsAndIsolatedNodes) {
  expect_agreement(awkward({}), {.dimensions = 12});
}

TEST_P(RefinementTest, AgreesWithWeightsOfAnySizeInBothDirections) {
  for (const double scale : {1e-37, 1e37})
    expect_agreement(awkward({.directed = true}, scale), {.dimensions = 7});
}

TEST_P(RefinementTest, AgreesInHalvesWithContextRows) {
  expect_agreement(awkward({}, 1), {.dimensions = 20, .context_share = 0.5, .precision = "fp16"});
}

TEST_P(RefinementTest, AgreesWithTwoSidesAndFewerNodesThanDimensions) {
  expect_agreement(graph_from("1 1\n1 2\n2 2\n3 2\n3 3\n", {.bipartite = true}),
                   {.dimensions = 40});
}

RUN_ON_EVERY_DEVICE(RefinementTest);

}  // namespace
}  // namespace warpwalk::testing
