#pragma once

#include <memory>
#include <vector>

#include "common/backend.h"
#include "cpu/buffer.h"
#include "warpwalk/walks.h"

namespace warpwalk {

/// A graph made ready to walk on a device: its alias tables are built once, on the host, so that
/// every device walks alike.
class WalkSource {
 public:
  WalkSource(Backend& backend, const Graph& graph, const WalkOptions& options, uint64_t seed,
             unsigned threads);

  WalkEngine& engine() const { return *engine_; }

 private:
  Graph graph_;
  cpu::Buffer<AliasSlot> aliases_;
  cpu::Buffer<float> shares_;
  std::unique_ptr<WalkEngine> engine_;
};

/// Roughly what one CPU core would need for a token of these walks.
double walk_core_seconds(const WalkOptions& options);

}  // namespace warpwalk
