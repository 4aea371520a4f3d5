// The graph format of METIS (Karypis and Kumar): a line of counts, and then line i lists the
// neighbours of node i. An empty line is a node with none.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "io/graphs/formats.h"
#include "io/text/rows.h"
#include "io/text/weights.h"

namespace warpwalk {
namespace {

constexpr Dialect kDialect{.quotes = false, .comment_marks = "%"};

class MetisReader {
 public:
  explicit MetisReader(bool wants_weights) : wants_weights_(wants_weights) {}

  std::uint64_t nodes = 0;
  std::uint64_t edges = 0;
  std::uint64_t arcs = 0;
  std::uint64_t node = 0;  ///< Of the latest line, from 1.
  std::vector<EdgeBlock> blocks;

  void read_row(const RowScanner& rows, std::uint64_t line) {
    if (rows.marked()) {
      ++lines_before_;
    } else if (nodes == 0) {
      read_counts(rows.fields());
      lines_before_ = line;
    } else {
      node = line - lines_before_;
      read_neighbours(rows.fields());
    }
  }

 private:
  void read_counts(std::span<const std::string_view> fields) {
    const auto count = [&](std::size_t i, std::uint64_t usual) {
      return i < fields.size() ? parse_count(fields[i]) : usual;
    };
    const std::uint64_t flags = count(2, 0).value_or(2);
    if (fields.size() < 2 || fields.size() > 4 || count(0, 0) < 1U || count(0, 0) > kMaxNodes ||
        !count(1, 0) || !count(3, 1) || count(3, 1) > kMaxColumns || flags > 111 ||
        flags % 10 > 1 || flags / 10 % 10 > 1)
      throw BadValue("expected the counts of nodes and edges, and perhaps METIS's format code");
    nodes = *count(0, 0);
    edges = *count(1, 0);
    step_ = 1 + flags % 10;
    node_fields_ = flags / 100 + flags / 10 % 10 * *count(3, 1);
  }

  void read_neighbours(std::span<const std::string_view> fields) {
    if (node > nodes)
      throw BadValue(fmt::format("the header claims {} nodes, but there are more lines", nodes));
    if (fields.size() < node_fields_ || (fields.size() - node_fields_) % step_ != 0)
      throw BadValue("the line is cut short");
    for (std::size_t i = node_fields_; i < fields.size(); i += step_, ++arcs) {
      const std::uint64_t other = parse_count(fields[i]).value_or(0);
      if (other < 1 || other > nodes)
        throw BadValue(fmt::format("the node {} is not from 1 to {}", in_quotes(fields[i]), nodes));
      if (blocks.empty() || blocks.back().size() == EdgeBlock::kUsualSize) blocks.emplace_back();
      blocks.back().ends.insert(blocks.back().ends.end(), {static_cast<uint32_t>(node - 1),
                                                           static_cast<uint32_t>(other - 1)});
      if (step_ == 2 && wants_weights_)
        blocks.back().weights.push_back(parse_weight(fields[i + 1]));
    }
  }

  bool wants_weights_;
  std::uint64_t lines_before_ = 0;  ///< The lines so far that stand for no node.
  std::size_t node_fields_ = 0;     ///< A node's size and weights come before its neighbours.
  std::size_t step_ = 1;
};

}  // namespace

bool looks_like_metis(Input& input) {
  constexpr std::size_t kInspectedBytes = 1 << 16;
  const std::string_view head = input.peek_lines(kInspectedBytes);
  MetisReader reader(false);
  RowScanner rows(head, kDialect, true, kInspectedBytes, 1);
  std::set<std::size_t> widths;
  try {
    while (rows.next()) {
      reader.read_row(rows, rows.line());
      if (reader.node > 0 && !rows.marked()) widths.insert(rows.fields().size());
    }
  } catch (const BadValue&) {
    return false;
  }
  std::set<std::pair<uint32_t, uint32_t>> arcs;
  for (const EdgeBlock& block : reader.blocks) {
    for (std::size_t i = 0; i < block.ends.size(); i += 2) {
      if (block.ends[i + 1] < reader.node) arcs.emplace(block.ends[i], block.ends[i + 1]);
    }
  }
  const auto comes_back = [&](const auto& arc) {
    return arc.first != arc.second && arcs.contains({arc.second, arc.first});
  };
  if (!std::ranges::all_of(arcs, comes_back)) return false;
  if (input.is_last(head) && rows.offset() == head.size())
    return !arcs.empty() && reader.arcs == 2 * reader.edges && arcs.size() == reader.arcs;
  return !arcs.empty() || (widths.size() > 1 && extension_of(input.name()) == "graph");
}

void read_metis(Input& input, GraphBuilder& builder) {
  input.expect_text();
  if (builder.bipartite()) throw BadValue("a METIS graph cannot be --bipartite");
  MetisReader reader(builder.wants_weights());
  for_each_row(input, kDialect,
               [&](RowScanner& rows) { reader.read_row(rows, input.line() + rows.line()); });
  if (reader.arcs != 2 * reader.edges) {
    throw BadValue(
        fmt::format("the METIS header claims {} edges, but the lines list {} ends of edges",
                    reader.edges, reader.arcs));
  }
  add_matrix(reader.nodes, reader.nodes, 1, std::move(reader.blocks), builder);
  builder.monitor().note(fmt::format("{}: METIS", input.label()));
}

}  // namespace warpwalk
