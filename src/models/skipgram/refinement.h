// What makes trained rows into better vectors: see "Refinement" in docs/method.md.
#pragma once

#include <memory>
#include <vector>

#include "base/buffer.h"
#include "models/skipgram/neighbourhoods.h"
#include "runtime/checkpoint.h"

namespace warpwalk {

/// Vectors that a run must give out as they are.
class KeptVectors {
 public:
  KeptVectors() = default;
  /// `read(node, row)` is called once for each node that `is_kept`.
  KeptVectors(const std::vector<bool>& is_kept, uint32_t dimensions,
              const std::function<void(uint32_t, std::span<float>)>& read);

  /// Replaces the kept rows among those from `first` on.
  void overwrite(uint32_t first, std::span<float> values) const;

 private:
  size_t width_ = 1;
  std::vector<uint32_t> nodes_;
  Array<float> values_;
};

/// What ties a run to the space of earlier refined vectors.
struct OldSpace {
  Array<float> whitening;  ///< Empty if there is no such space.
  std::shared_ptr<const KeptVectors> kept = std::make_shared<KeptVectors>();
};

struct Refined {
  /// They are worked out as they are read, and so take no memory. The tables must not change.
  Vectors vectors;
  Array<float> whitening;  ///< A square of the dimensions.
};

/// This ends any earlier result from the same neighbourhoods.
Refined refine(const std::shared_ptr<const Neighbourhoods>& graph, const NamedTable& inputs,
               const NamedTable& contexts, double context_share, const OldSpace& old);

bool is_refined(const SavedModel& saved);
/// The vectors stay in the file.
Refined refined_of(const SavedModel& saved, const Names& names);
void add_refined(std::vector<TensorSource>& tensors, const Refined& refined, unsigned threads);

}  // namespace warpwalk
