// The names of nodes that are on one of two sides.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "warpwalk/graph.h"

namespace warpwalk {

inline constexpr std::array<std::string_view, 2> kSideNames{"left", "right"};
inline constexpr std::array<std::string_view, 2> kSidePrefixes{"left:", "right:"};

inline std::string_view own_id(std::string_view name, std::uint8_t side) {
  const std::string_view prefix = kSidePrefixes[side];
  return name.starts_with(prefix) && name != prefix ? name.substr(prefix.size()) : name;
}

/// Names for the graph's nodes, under which an old node keeps its old name, and a new one gets a
/// prefix only if its id is on the other side too. `old_sides` is empty if they are not known.
/// Throws InputError if it then matters, or if only the old nodes have sides.
Names names_after(const Graph& graph, const Names& old, std::span<const std::uint8_t> old_sides);

}  // namespace warpwalk
