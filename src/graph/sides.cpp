#include "graph/sides.h"

#include <fmt/format.h>

#include "base/bad_value.h"
#include "base/phase.h"
#include "graph/name_table.h"

namespace warpwalk {

Names names_after(const Graph& graph, const Names& old, std::span<const std::uint8_t> old_sides) {
  if (!graph.bipartite()) {
    if (old_sides.empty()) return graph.names;
    throw InputError(
        "the model has two sides, but the graph was read without them; pass --bipartite");
  }
  const NameTable old_rows(old);
  NameTable ids;
  std::vector<uint32_t> node_of_id;
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    ids.add(NameTable::Key(own_id(graph.names[node], graph.sides[node]), graph.sides[node] == 1));
    node_of_id.resize(ids.size(), node);
  }
  const auto prefixed = [](std::string_view id, int side) {
    return fmt::format("{}{}", kSidePrefixes[side], id);
  };
  uint32_t kept = 0;
  uint32_t crossed = 0;
  const auto needs_prefix = [&](uint32_t node, std::string_view id, int side) {
    if (old_rows.find(prefixed(id, side)) != kNoNode) return true;
    const uint32_t bare = old_rows.find(id);
    const uint32_t twin = ids.find(NameTable::Key(id, side == 0));
    const bool twin_was_prefixed = old_rows.find(prefixed(id, 1 - side)) != kNoNode;
    if (bare == kNoNode) return twin != kNoNode || twin_was_prefixed;
    if (!old_sides.empty()) {
      ++(old_sides[bare] == side ? kept : crossed);
      return old_sides[bare] != side;
    }
    if (twin == kNoNode || twin_was_prefixed || graph.names[node] == id) return false;
    if (graph.names[node_of_id[twin]] == id) return true;
    throw InputError(fmt::format(
        "{} is on both sides, and the vectors do not say which side theirs was "
        "on. To record the sides, run "
        "train on the old graph with --bipartite --epochs 0, this --init, any -o and a new "
        "--checkpoint, and start from that",
        in_quotes(id)));
  };
  NameTable names;
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    check_stop_at(node);
    const std::string_view id = own_id(graph.names[node], graph.sides[node]);
    names.add_new(needs_prefix(node, id, graph.sides[node]) ? prefixed(id, graph.sides[node])
                                                            : std::string(id));
  }
  if (kept == 0 && 2 * uint64_t{crossed} > old.size())
    throw InputError(
        "the graph's sides are the model's, swapped; choose the columns with --source and "
        "--target");
  return std::move(names).take_names();
}

}  // namespace warpwalk
