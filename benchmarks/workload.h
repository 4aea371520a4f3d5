// What the kernel benchmarks run on. WARPWALK_DEVICE and WARPWALK_NODES choose it.
#pragma once

#include <cstdlib>
#include <string>

#include "warpwalk/generate.h"

namespace warpwalk::benchmarks {

inline std::string setting(const char* name, const char* usual) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : usual;
}

inline bool on_gpu() { return setting("WARPWALK_DEVICE", "cpu") == "cuda"; }

inline const Graph& power_law_graph() {
  static const std::uint64_t nodes = std::stoull(setting("WARPWALK_NODES", "1000000"));
  static const Graph graph = generate_graph({"pa", nodes, 10 * nodes}).graph;
  return graph;
}

}  // namespace warpwalk::benchmarks
