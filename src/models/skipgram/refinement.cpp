#include "models/skipgram/refinement.h"

#include <algorithm>

#include "base/memory.h"
#include "io/vectors/vector_formats.h"
#include "linear/factorise.h"
#include "linear/matrix.h"

namespace warpwalk {
namespace {

// docs/method.md has the measurements behind these.
constexpr float kLength = 2.5;
/// An axis with this share of the sum of squares keeps its scale. Stronger axes hide the others,
/// and weaker ones are mostly noise, so both kinds are scaled down.
constexpr double kBestShare = 1.0 / 16;
constexpr double kStrongPower = -1.0 / 4;
constexpr double kWeakPower = 1.0 / 16;
/// An axis that no vector uses yet is kept, because an update may add nodes that need it.
constexpr double kLeastStrength = 1e-5;

Array<float> whitening_of(const ProductEngine& product, const TableView& shape) {
  const Eigenpairs axes = principal_axes(product, shape);
  const Eigen::ArrayXd strengths =
      (axes.values.array() / (kBestShare * std::max(axes.values.sum(), 1e-30))).max(kLeastStrength);
  return Array<float>::adopt(
      scaled_axes(axes, strengths.max(1).pow(kStrongPower) * strengths.min(1).pow(kWeakPower)));
}

}  // namespace

KeptVectors::KeptVectors(const std::vector<bool>& is_kept, uint32_t dimensions,
                         const std::function<void(uint32_t, std::span<float>)>& read)
    : width_(dimensions) {
  for (uint32_t node = 0; node < is_kept.size(); ++node) {
    if (is_kept[node]) nodes_.push_back(node);
  }
  const size_t count = nodes_.size() * width_;
  Buffer<float> values(count, belongs_on_disk(count * sizeof(float)));
  for (size_t i = 0; i < nodes_.size(); ++i) {
    check_stop_at(i);
    read(nodes_[i], values.span().subspan(i * width_, width_));
  }
  values_ = Array<float>::adopt(std::move(values));
}

void KeptVectors::overwrite(uint32_t first, std::span<float> values) const {
  for (auto node = std::ranges::lower_bound(nodes_, first);
       node != nodes_.end() && (*node - first) * width_ < values.size(); ++node)
    std::copy_n(&values_[(node - nodes_.begin()) * width_], width_,
                &values[(*node - first) * width_]);
}

Refined refine(const std::shared_ptr<const Neighbourhoods>& graph, const NamedTable& inputs,
               const NamedTable& contexts, double context_share, const OldSpace& old) {
  const TableView shape = inputs.table->view();
  ProductEngine& product = graph->product();
  product.multiply_by({Multiplier::kPartsAndDiagonal, shape, contexts.table->view(),
                       static_cast<float>(context_share), true});
  const Array<float> whitening =
      old.whitening.empty() ? whitening_of(product, shape) : old.whitening;
  product.finish_with(whitening, kLength);
  const auto read = [graph, tables = std::pair(inputs.table, contexts.table), kept = old.kept,
                     width = shape.dimensions](uint32_t first, std::span<float> values) {
    graph->product().run(first, static_cast<uint32_t>(values.size() / width), {.values = values});
    kept->overwrite(first, values);
    check_finite(values);
  };
  return {{inputs.rows, shape.dimensions, read}, whitening};
}

bool is_refined(const SavedModel& saved) { return saved.has("vectors"); }

Refined refined_of(const SavedModel& saved, const Names& names) {
  const Vectors vectors = saved.table("vectors", names);
  const Array<float> whitening = saved.array<float>("whitening");
  if (saved.tensor("inputs").shape != saved.tensor("vectors").shape ||
      whitening.size() != size_t{vectors.dimensions()} * vectors.dimensions())
    saved.fail("the file is damaged: its tensors do not fit each other");
  return {vectors, Array<float>::adopt(std::vector(whitening.begin(), whitening.end()))};
}

void add_refined(std::vector<TensorSource>& tensors, const Refined& refined, unsigned threads) {
  tensors.push_back(rows_tensor("vectors", refined.vectors, threads, false));
  tensors.push_back(TensorSource::of<float>("whitening", refined.whitening));
  tensors.back().shape = {refined.vectors.dimensions(), refined.vectors.dimensions()};
}

}  // namespace warpwalk
