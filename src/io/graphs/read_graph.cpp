// Finds the files, tells their formats apart, and hands each to its reader.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/files/ledger.h"
#include "base/files/output_set.h"
#include "base/files/whole_file.h"
#include "base/options/settings.h"
#include "base/parallel.h"
#include "graph/reshape.h"
#include "io/graphs/binary_graph.h"
#include "io/graphs/detect_format.h"
#include "io/graphs/foreign_formats.h"
#include "io/graphs/formats.h"
#include "io/tensors/parquet.h"
#include "warpwalk/node_types.h"
#include "warpwalk/options.h"

namespace warpwalk {
namespace {

namespace fs = std::filesystem;
using enum GraphFormat;

/// An option that a format has no use for is refused, not ignored.
void check_options_apply(GraphFormat format, const ReadOptions& options) {
  const bool table = format == kEdgeList || format == kMatrix;
  const bool has_attributes = format == kGml || format == kGraphMl || format == kGexf;
  const bool lines = table || format == kAdjacencyList || format == kSif;
  const std::pair<bool, const char*> misfits[] = {
      {format != kEdgeList && !options.source.empty(), "--source"},
      {format != kEdgeList && !options.target.empty(), "--target"},
      {!table && options.header == true, "--header"},
      {!table && !options.decimal.empty(), "--decimal"},
      {!lines && !options.delimiter.empty(), "--delimiter"},
      {!lines && options.comments == false, "--no-comments"},
      {!has_attributes && !options.name_attribute.empty(), "--name-attribute"},
      {format != kEdgeList && !has_attributes && !options.weight.empty(), "--weight"}};
  for (const auto& [given, option] : misfits) {
    if (given)
      throw BadValue(fmt::format("{} does not apply to the {} format", option, name_of(format)));
  }
}

bool leaves_unchanged(const ReadOptions& options, const Graph& graph) {
  return options.directed.value_or(graph.directed) == graph.directed &&
         options.weighted.value_or(graph.weighted()) == graph.weighted() && !options.min_weight &&
         options.node_list.empty() && options.node_types.empty() &&
         options.bipartite.value_or(graph.bipartite()) == graph.bipartite() &&
         !options.count_repeats;
}

void add_graph(const Graph& graph, GraphBuilder& builder) {
  if (graph.bipartite()) builder.declare_bipartite();
  if (builder.bipartite() != graph.bipartite())
    throw BadValue("--bipartite must be given when a .wwg is made");
  std::vector<uint32_t> nodes(graph.nodes());
  for (uint32_t node = 0; node < graph.nodes(); ++node) {
    nodes[node] = builder.node(graph.names[node], graph.bipartite() && graph.sides[node] == 1);
  }
  for_each_edge(graph, [&](uint32_t source, uint32_t target, float weight) {
    if (graph.bipartite() && graph.sides[source] == 1) std::swap(source, target);
    builder.add_edge(nodes[source], nodes[target],
                     graph.weighted() ? std::optional(weight) : std::nullopt,
                     graph.directed ? Declared::kDirected : Declared::kSymmetric);
  });
}

/// Shards repeat their header, so the same first row in each file counts as one occurrence.
void check_first_rows(const std::vector<DoubtfulRow>& rows, const GraphBuilder& builder) {
  if (rows.empty()) return;
  const DoubtfulRow& first = rows[0];
  const auto copies =
      static_cast<uint64_t>(std::ranges::count_if(rows, [&](const DoubtfulRow& row) {
        return row.source == first.source && row.target == first.target;
      }));
  const auto only_there = [&](const std::string& name, bool is_target) {
    return builder.mentions(builder.names().find(builder.key(name, is_target)), copies) == copies;
  };
  if (only_there(first.source, false) && only_there(first.target, true)) {
    throw InputError(
        fmt::format("{}: {} and {} occur nowhere else, so they may name the columns; pass --header "
                    "or --no-header",
                    first.place, in_quotes(first.source), in_quotes(first.target)));
  }
}

/// A data set's folder has labels or features beside its edges, and those would read as edges.
void check_shards(const std::string& folder) {
  for (const std::string& file : list_files({&folder, 1})) {
    const std::string name = to_lower(fs::path(file).filename().string());
    for (const char* word :
         {"label", "nodes", "feat", "group", "vertices", "target", "indicator"}) {
      if (name.find(word) == std::string::npos || name.find("edges") != std::string::npos) continue;
      throw InputError(
          fmt::format("{}: by its name this is not a shard of the edges; give the files "
                      "in place of their folder",
                      file));
    }
  }
}

void read_file(Input& input, GraphFormat format, GraphBuilder& builder,
               std::vector<DoubtfulRow>& doubts) {
  switch (format) {
    case kAdjacencyList:
      return read_adjacency_list(input, builder);
    case kSif:
      return read_sif(input, builder);
    case kMetis:
      return read_metis(input, builder);
    case kGexf:
      return read_gexf(input, builder);
    case kMatrix:
      return read_dense_matrix(input, builder);
    case kMatrixMarket:
      return read_matrix_market(input, builder);
    case kNpz:
      return read_sparse_npz(input, builder);
    case kGraphMl:
      return read_graphml(input, builder);
    case kGml:
      return read_gml(input, builder);
    case kPajek:
      return read_pajek(input, builder);
    default:
      if (auto doubt = read_edge_table(input, builder)) doubts.push_back(*std::move(doubt));
  }
}

}  // namespace

std::vector<std::string> list_files(std::span<const std::string> paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code ignored;
    OutputSet::recover(path);
    if (path == "-" || !fs::is_directory(path, ignored)) {
      files.push_back(path);
      continue;
    }
    std::vector<std::string> shards;
    for (auto entry = fs::recursive_directory_iterator(path); entry != fs::end(entry); ++entry) {
      const std::string name = entry->path().filename();
      if (is_beside_the_data(name) || is_work_file(name)) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file() && entry->file_size() > 0) {
        shards.push_back(entry->path());
      }
    }
    if (shards.empty()) throw InputError(fmt::format("{}: the folder holds no data", path));
    std::ranges::sort(shards);
    files.insert(files.end(), shards.begin(), shards.end());
  }
  // An overlap with the last shard is then refused before the first is read.
  std::ranges::for_each(files, declare_read);
  return files;
}

Graph read_graph(std::span<const std::string> paths, const ReadOptions& given, unsigned threads,
                 const Monitor& monitor) {
  validate(given);
  ReadOptions options = given;
  auto asked = choice_named<GraphFormat>(options.format);
  if (asked == kCsv || asked == kTsv) {
    if (options.delimiter.empty()) options.delimiter = asked == kCsv ? "comma" : "tab";
    asked = kEdgeList;
  }
  if (paths.empty()) throw InputError("no graph was given");
  GraphBuilder builder(options, resolve_threads(threads), monitor);
  std::ranges::for_each(paths, refuse_ogb);
  const std::vector<std::string> files = list_files(paths);
  for (const std::string& path : paths) {
    if (std::ranges::count(files, path) == 0) check_shards(path);
  }
  if (!options.node_list.empty()) declare_read(options.node_list);
  const Phase phase = reading(monitor, files);
  if (asked == kAuto && is_parquet(files[0]))
    return parquet_bridge(files[0]).read_graph(files, options, threads, monitor);
  NodeFiles nodes(options);
  std::vector<DoubtfulRow> doubts;
  for (const std::string& file : files) {
    Input input(file);
    try {
      GraphFormat format = asked == kAuto ? detect_format(input) : asked;
      if (format == kAdjacencyList) format = kind_of_adjacency_list(input);
      check_options_apply(format, options);
      const uint64_t records = builder.records();
      const uint64_t weighted = builder.weighted_records();
      if (format == kBinary) {
        Graph graph = read_binary_graph({input.label(), copy_file(input)});
        if (files.size() == 1 && leaves_unchanged(options, graph)) {
          if (monitor.on_note) monitor.note(summary_line(graph, describe(graph)));
          return graph;
        }
        add_graph(graph, builder);
        if (options.node_types.empty() && !graph.given_types.of_node.empty()) {
          if (files.size() > 1)
            throw BadValue("its node types cannot be joined with other files; pass --node-types");
          nodes.types = as_labels(graph.names, graph.given_types);
        }
      } else {
        read_file(input, format, builder, doubts);
      }
      if (records > 0 && builder.records() > records && options.weighted != false &&
          !options.count_repeats && (weighted > 0) != (builder.weighted_records() > weighted)) {
        throw BadValue("only some of the files have weights; --unweighted ignores them all");
      }
    } catch (const BadValue& fault) {
      input.fail(fault.what());
    }
  }
  check_first_rows(doubts, builder);
  try {
    if (builder.names().size() == 0) throw BadValue("there is no edge in it");
    return nodes.finish(std::move(builder));
  } catch (const BadValue& fault) {
    throw InputError(fmt::format("{}: {}", fmt::join(paths, ", "), fault.what()));
  }
}

}  // namespace warpwalk
