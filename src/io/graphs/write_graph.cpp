// An edge list that loses nothing. Its first line declares direction and weights, and a "#node"
// comment holds the place of any node that the edges alone would not bring up in its turn.
#include "io/graphs/write_graph.h"

#include <fmt/compile.h>

#include <algorithm>

#include "base/apostrophe.h"
#include "base/files/extensions.h"
#include "base/parallel.h"
#include "io/graphs/binary_graph.h"
#include "io/text/delimiter.h"
#include "io/text/table_layout.h"

namespace warpwalk {
namespace {

class EdgeListWriter {
 public:
  EdgeListWriter(const Graph& graph, char delimiter) : graph_(graph), delimiter_(delimiter) {
    for (std::uint32_t node = 0; node < graph.nodes() && delimiter != ' '; ++node)
      apostrophes_ = apostrophes_ || needs_apostrophe(graph.names[node]);
    // Row v of an undirected graph lists its edges to earlier nodes, so that v comes up in its
    // turn.
    introduced_.push_back(0);
    for (std::uint32_t node = 0; node < graph.nodes(); ++node) {
      const auto row = written_row(node);
      introduced_.push_back(row.empty() ? introduced_.back()
                                        : std::max({introduced_.back(), node + 1, row.back() + 1}));
    }
  }

  bool has_apostrophes() const { return apostrophes_; }

  void format_rows(std::uint32_t begin, std::uint32_t end, std::string& text) const {
    std::uint32_t next = introduced_[begin];
    for (std::uint32_t node = begin; node < end; ++node) {
      const auto row = written_row(node);
      for (std::size_t i = 0; i < row.size(); ++i) {
        const bool as_stored = graph_.directed || (graph_.bipartite() && graph_.sides[node] == 0);
        const std::uint32_t source = as_stored ? node : row[i];
        const std::uint32_t target = as_stored ? row[i] : node;
        const std::uint32_t last = std::max(source, target);
        declare(next, source + 1 == target ? source : last, text);
        next = std::max(next, last + 1);
        append_name(source, text);
        text += delimiter_;
        append_name(target, text);
        if (graph_.weighted()) {
          fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}{}"), delimiter_,
                         graph_.weights[graph_.offsets[node] + i]);
        }
        text += '\n';
      }
    }
    if (end == graph_.nodes()) declare(next, end, text);
  }

 private:
  std::span<const std::uint32_t> written_row(std::uint32_t node) const {
    const auto row = graph_.neighbors(node);
    return graph_.directed ? row : row.first(std::ranges::upper_bound(row, node) - row.begin());
  }

  void append_name(std::uint32_t node, std::string& text) const {
    (apostrophes_ ? append_cell : append_field)(text, graph_.names[node], delimiter_);
  }

  void declare(std::uint32_t begin, std::uint32_t end, std::string& text) const {
    for (std::uint32_t node = begin; node < end; ++node) {
      text += graph_.bipartite() && graph_.sides[node] == 1 ? "#right-node" : "#node";
      text += delimiter_;
      append_name(node, text);
      text += '\n';
    }
  }

  const Graph& graph_;
  char delimiter_;
  bool apostrophes_ = false;
  std::vector<std::uint32_t> introduced_;  ///< Per row: how many nodes the rows before it bring up.
};

}  // namespace

void write_graph(const Graph& graph, const std::string& path, unsigned threads,
                 const Monitor& monitor) {
  check_graph_output(path);
  if (!graph.given_types.of_node.empty() && extension_of(path) != "wwg")
    throw InputError(fmt::format(
        "cannot write {}: an edge list would lose the node types; write a .wwg file", path));
  const Phase phase(monitor, "writing", "rows", graph.nodes());
  Output output(path);
  write_graph(graph, output, threads);
  output.commit();
}

void write_graph(const Graph& graph, Output& output, unsigned threads) {
  if (extension_of(output.path()) == "wwg") return write_binary_graph(graph, output);
  const char delimiter = delimiter_for(output.path());
  const EdgeListWriter writer(graph, delimiter);
  output.write(fmt::format(
      "{} {}, {}, {}{}split at {}s\n", kEdgeListBanner, graph.directed ? "directed" : "undirected",
      graph.weighted() ? "weighted" : "unweighted", graph.bipartite() ? "bipartite, " : "",
      writer.has_apostrophes() ? kApostropheNotice : "", delimiter_name(delimiter)));
  constexpr std::uint64_t kArcsPerPiece = 1 << 16;
  const std::uint64_t grain =
      1 + kArcsPerPiece * graph.nodes() / (graph.targets.size() + graph.nodes() + 1);
  output.write_formatted(graph.nodes(), grain, resolve_threads(threads),
                         [&](std::uint64_t begin, std::uint64_t end, std::string& text) {
                           writer.format_rows(static_cast<std::uint32_t>(begin),
                                              static_cast<std::uint32_t>(end), text);
                         });
}

void check_graph_output(const std::string& path) {
  check_extension(path, {"wwg", "csv", "tsv"},
                  "graphs are written as .wwg, or as an edge list in .txt, .tsv or .csv");
  if (extension_of(path) == "wwg") return Output::check_seekable(path, "a binary graph");
  Output::check(path);
}

}  // namespace warpwalk
