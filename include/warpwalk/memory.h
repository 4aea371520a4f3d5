// What a run will need, worked out before any large allocation.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "warpwalk/train.h"

#pragma GCC visibility push(default)
namespace warpwalk {

/// Enough about a graph to plan for it without having it.
struct GraphSize {
  std::uint64_t nodes = 0;
  std::uint64_t arcs = 0;  ///< Twice the edges, if it is undirected.
  std::uint64_t name_bytes = 0;
  bool weighted = false;
  bool directed = false;

  static GraphSize of(const Graph& graph);
};

struct MemoryItem {
  std::string name;
  std::uint64_t host_bytes = 0;
  std::uint64_t device_bytes = 0;
};

struct MemoryPlan {
  std::string device;
  std::vector<MemoryItem> items;
  std::uint64_t host_limit = 0;
  std::uint64_t device_limit = 0;  ///< Zero for the CPU.
  /// If the GPU cannot hold the tables: how many rows of each it keeps. Else zero.
  std::uint32_t cached_rows = 0;
  std::uint64_t batch_tokens = 0;  ///< The most that a GPU takes at once.
  bool deterministic = false;
  std::uint64_t product_room = 0;  ///< What refinement and the spectral start take of a GPU.

  std::uint64_t host_bytes() const;
  std::uint64_t device_bytes() const;
  bool fits() const { return host_bytes() <= host_limit && device_bytes() <= device_limit; }
};

/// For a machine with these limits; a `device_limit` of zero plans for the CPU.
MemoryPlan plan_memory(const GraphSize& size, const TrainOptions& options, std::uint64_t host_limit,
                       std::uint64_t device_limit, unsigned threads = 1,
                       bool deterministic = false);

/// The plan that `train` would follow on this machine.
MemoryPlan plan_memory(const Graph& graph, const TrainOptions& options,
                       const DriverOptions& driver = {}, const Monitor& monitor = {});

/// Throws InputError, with what is needed and the options that would help, unless that plan fits.
void check_fits(const MemoryPlan& plan, const Graph& graph, const TrainOptions& options,
                unsigned threads = 0);

/// "8G", "512MiB", "1.5e9": K, M, G and T are powers of 1000, and of 1024 with an i. Throws
/// InputError.
std::uint64_t parse_size(const std::string& text);

}  // namespace warpwalk
#pragma GCC visibility pop
