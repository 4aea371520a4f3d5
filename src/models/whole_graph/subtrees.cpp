// Weisfeiler-Lehman subtree features. The roots of their counts are projected on their leading
// singular vectors, found by one round of the randomised factorisation.
#include <Eigen/SparseCore>
#include <algorithm>

#include "base/buffer.h"
#include "base/parallel.h"
#include "cpu/backend.h"
#include "linear/factorise.h"
#include "models/whole_graph/methods.h"
#include "models/whole_graph/settings.h"

namespace warpwalk {
namespace {

using Sparse = Eigen::SparseMatrix<float, Eigen::RowMajor>;

constexpr uint32_t kMostInKernel = 50'000;
/// Deeper colours are rarer, and so noisier.
constexpr float kDepthWeight = 0.7F;

float weight_of(const Feature& feature) {
  float weight = std::sqrt(static_cast<float>(feature.count));
  for (uint32_t depth = 0; depth < feature.depth; ++depth) weight *= kDepthWeight;
  return weight;
}

/// Its indices are signed, but never negative.
SparseMatrix view_of(const Sparse& matrix, std::vector<uint64_t>& offsets) {
  offsets.assign(matrix.outerIndexPtr(), matrix.outerIndexPtr() + matrix.rows() + 1);
  return {.rows = static_cast<uint32_t>(matrix.rows()),
          .parts = {{offsets.data(), reinterpret_cast<const uint32_t*>(matrix.innerIndexPtr()),
                     matrix.valuePtr(), offsets.back()}}};
}

/// The sample is too small to repay a GPU.
Vectors fit_projection(const GraphTask& task, const Vocabulary& vocabulary,
                       std::span<const uint32_t> graphs) {
  Colourer colourer(task.collection, task.options);
  std::vector<Eigen::Triplet<float>> entries;
  for (size_t i = 0; i < graphs.size(); ++i) {
    for (const Feature& feature : colourer.features(graphs[i])) {
      const uint32_t column = vocabulary.find(feature.colour);
      if (column != kNoNode) entries.emplace_back(i, column, weight_of(feature));
    }
  }
  Sparse counts(std::ssize(graphs), vocabulary.size());
  counts.setFromTriplets(entries.begin(), entries.end());
  const Sparse by_colour = counts.transpose();
  const uint32_t width = task.options.dimensions;
  const auto backend = cpu::make_backend(task.driver.threads());
  const auto scores = backend->make_table(static_cast<uint32_t>(graphs.size()), width, {});
  const NamedTable projection{"projection", names_of(vocabulary),
                              backend->make_table(vocabulary.size(), width, {.amplitude = 1})};
  std::array<std::vector<uint64_t>, 2> offsets;
  factorise(*backend->make_product(view_of(counts, offsets[0]), width, 0),
            *backend->make_product(view_of(by_colour, offsets[1]), width, 0), scores->view(),
            projection.table->view(), {});
  return projection.vectors();
}

}  // namespace

GraphVectors embed_by_subtrees(const GraphTask& task) {
  const unsigned threads = task.driver.threads();
  const uint32_t width = task.options.dimensions;
  // A run that is resumed has finished, and must give out the vectors that it gave then.
  const SavedModel* saved = task.saved != nullptr ? task.saved : task.driver.saved();
  const std::vector<uint32_t> sample = saved != nullptr
                                           ? std::vector<uint32_t>()
                                           : fitting_sample(task.collection, task.options, threads);
  const Vocabulary vocabulary = saved != nullptr
                                    ? vocabulary_of(saved->names("names"))
                                    : shared_colours(task.collection, task.options, sample);
  const Vectors projection = saved != nullptr ? saved->table("projection", saved->names("names"))
                                              : fit_projection(task, vocabulary, sample);
  if (projection.dimensions() != width)
    throw InputError("the saved model is damaged: its table has another width");
  const Array<float> axes = projection.values();
  Buffer<float> values(size_t{task.collection.size()} * width);
  parallel_for(threads, task.collection.size(), 256, [&](uint64_t begin, uint64_t end, unsigned) {
    Colourer colourer(task.collection, task.options);
    for (auto graph = static_cast<uint32_t>(begin); graph < end; ++graph) {
      Eigen::Map<Eigen::VectorXf> vector(&values[size_t{graph} * width], width);
      for (const Feature& feature : colourer.features(graph)) {
        const size_t row = vocabulary.find(feature.colour);
        if (row != kNoNode)
          vector +=
              weight_of(feature) * Eigen::Map<const Eigen::VectorXf>(&axes[row * width], width);
      }
    }
  });
  std::vector<NamedTable> tables;
  if (!task.driver.options().checkpoint.empty()) {
    copy_rows(
        projection,
        *tables.emplace_back(task.driver.make_table("projection", projection.names(), width, {}))
             .table);
  }
  return {{task.collection.names, width, Array<float>::adopt(std::move(values))},
          task.save(tables)};
}

Vectors wl_kernel(const Collection& collection, const CollectionOptions& given, unsigned threads,
                  const Monitor& monitor) {
  if (const GraphMethod method = resolve(given).method; method != GraphMethod::kSubtrees)
    throw InputError(std::string("--kernel has no use with --method ") + name_of(method));
  const CollectionSettings options =
      resolve_settings({.iterations = given.iterations, .edge_labels = given.edge_labels});
  Phase phase(monitor, "comparing graphs", "graphs", collection.size());
  const size_t graphs = collection.size();
  if (graphs > kMostInKernel)
    throw InputError("--kernel is limited to 50,000 graphs, whose matrix takes 10 GB");
  Colourer colourer(collection, options);
  Vocabulary vocabulary;
  std::vector<Eigen::Triplet<double>> entries;
  for (uint32_t graph = 0; graph < graphs; ++graph) {
    for (const Feature& feature : colourer.features(graph))
      entries.emplace_back(graph, vocabulary.add(feature.colour), feature.count);
  }
  Eigen::SparseMatrix<double> by_colour(collection.size(), vocabulary.size());
  by_colour.setFromTriplets(entries.begin(), entries.end());
  const Eigen::SparseMatrix<double> by_graph = by_colour.transpose();
  Buffer<float> values(graphs * graphs);
  parallel_for(resolve_threads(threads), graphs, 1, [&](uint64_t graph, uint64_t, unsigned) {
    Eigen::VectorXd row = Eigen::VectorXd::Zero(collection.size());
    for (Eigen::SparseMatrix<double>::InnerIterator own(by_graph, static_cast<Eigen::Index>(graph));
         own; ++own)
      row += own.value() * by_colour.col(own.row());
    std::ranges::copy(row, &values[graph * graphs]);
    phase.advance(1);
  });
  return {collection.names, collection.size(), Array<float>::adopt(std::move(values))};
}

}  // namespace warpwalk
