// Collections as a folder of graph files, as one table, or as sets of nodes within one graph.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/files/ledger.h"
#include "base/files/output.h"
#include "base/parallel.h"
#include "graph/lookup.h"
#include "io/graphs/edge_columns.h"
#include "io/graphs/foreign_formats.h"
#include "models/whole_graph/builder.h"
#include "warpwalk/options.h"

namespace warpwalk {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 10> kGraphNames{
    "graph",      "graphid",  "graphname",  "gid", "subgraph",
    "subgraphid", "molecule", "moleculeid", "set", "network"};
constexpr std::array<std::string_view, 5> kEdgeLabelNames{"edgelabel", "edgetype", "bond",
                                                          "bondtype", "relation"};
constexpr std::array<std::string_view, 4> kNodeLabelNames{"label", "nodelabel", "type", "atom"};

/// Visits the data rows of a table that has at least `width` fields.
void for_each_record(const std::string& path, std::initializer_list<ColumnNames> header,
                     size_t width,
                     const std::function<void(std::span<const std::string_view>)>& visit) {
  Input input(path);
  const TableLayout layout = read_layout(input, {.known = header});
  for_each_row(input, layout.dialect, [&](RowScanner& rows) {
    if (!layout.holds_data(rows)) return;
    if (rows.fields().size() < layout.first_column + width)
      throw BadValue(fmt::format("expected {} fields", width));
    visit(rows.fields().subspan(layout.first_column));
  });
}

class CollectionReader {
 public:
  CollectionReader(const CollectionReadOptions& options, unsigned threads, const Monitor& monitor)
      : options_(options), threads_(threads), monitor_(monitor) {}

  Collection read_files(std::vector<fs::path> files) && {
    std::ranges::sort(files);
    // The threads that will read them have no ledger.
    for (const fs::path& file : files) declare_read(file);
    constexpr size_t kFilesAtOnce = 1024;
    for (size_t first = 0; first < files.size(); first += kFilesAtOnce) {
      std::vector<Graph> read(std::min(kFilesAtOnce, files.size() - first));
      parallel_for(threads_, read.size(), 1, [&](uint64_t i, uint64_t, unsigned) {
        if (!fs::is_empty(files[first + i]))
          read[i] = read_graph(files[first + i].string(), options_, 1);
      });
      for (size_t i = 0; i < read.size(); ++i) {
        const fs::path& file = files[first + i];
        const uint32_t index = graphs_.add_new(fs::path(without_compression(file)).stem().string());
        for (uint32_t row = 0; row < read[i].nodes() && !options_.node_labels.empty(); ++row)
          nodes_.add(key(index, read[i].names[row]));
        builder_.add_graph(index, read[i]);
      }
    }
    return finish();
  }

  Collection read_table(const std::string& path) && {
    Input input(path);
    const TableLayout layout = read_layout(
        input, TableRequest::with(options_, {kSourceNames, kTargetNames},
                                  {options_.graph_column, options_.source, options_.target}));
    const auto column = [&](const char* option, const std::string& given, ColumnNames names,
                            size_t place) {
      if (!given.empty()) return layout.choose(option, given);
      if (const auto found = layout.find(names)) return *found;
      if (layout.width == layout.first_column + 3 && !layout.find(kWeightNames) &&
          options_.graph_column.empty())
        return layout.first_column + place;
      input.fail(
          "a collection's table needs a graph, a source and a target; choose them with "
          "--graph-column, --source and --target");
    };
    const std::array columns{column("--graph-column", options_.graph_column, kGraphNames, 0),
                             column("--source", options_.source, kSourceNames, 1),
                             column("--target", options_.target, kTargetNames, 2)};
    if (columns[0] == columns[1] || columns[1] == columns[2] || columns[0] == columns[2]) {
      input.fail("choose the columns with --graph-column, --source and --target");
    }
    const auto label = options_.edge_label.empty()
                           ? layout.find(kEdgeLabelNames)
                           : layout.choose("--edge-label", options_.edge_label);
    const size_t needed = std::max(std::ranges::max(columns), label.value_or(0)) + 1;
    for_each_row(input, layout.dialect, [&](RowScanner& rows) {
      if (!layout.holds_data(rows)) return;
      const auto fields = rows.fields();
      layout.check_width(fields, needed);
      const uint32_t graph = graphs_.add(fields[columns[0]]);
      const uint32_t source = node(graph, fields[columns[1]]);
      const uint32_t target = node(graph, fields[columns[2]]);
      if (source == kNoNode || target == kNoNode) return;
      builder_.add_edge(source, target);
      if (label) builder_.edge_labels.push_back(label_hash(fields[*label]));
    });
    monitor_.note(fmt::format("{}: {}; graph {}, source {}, target {}", input.label(),
                              layout.describe(), layout.column_label(columns[0]),
                              layout.column_label(columns[1]), layout.column_label(columns[2])));
    return finish();
  }

  Collection read_subgraphs(const std::string& path) && {
    const Graph whole = read_graph(path, options_, threads_, monitor_);
    const Lookup lookup(whole.names, "node");
    std::vector<std::vector<uint32_t>> sets;
    for_each_record(options_.subgraphs, {kGraphNames, kNodeNames}, 2,
                    [&](std::span<const std::string_view> fields) {
                      const uint32_t graph = graphs_.add(fields[0]);
                      sets.resize(graphs_.size());
                      for (const std::string_view name : fields.subspan(1)) {
                        if (!name.empty()) sets[graph].push_back(lookup.row(name));
                      }
                    });
    for (uint32_t graph = 0; graph < sets.size(); ++graph) add_induced(whole, graph, sets[graph]);
    if (!options_.node_labels.empty()) {
      std::vector<uint64_t> labels(whole.nodes());
      for_each_record(options_.node_labels, {kNodeNames, kNodeLabelNames}, 2,
                      [&](auto fields) { labels[lookup.row(fields[0])] = label_hash(fields[1]); });
      for (const uint32_t member : builder_.members) builder_.node_labels.push_back(labels[member]);
    }
    Collection result = std::move(builder_).finish(std::move(graphs_).take_names(), threads_);
    result.whole = whole;
    return result;
  }

 private:
  static std::string key(uint32_t graph, std::string_view name) {
    return fmt::format("{} {}", graph, name);
  }

  /// An empty name is no node, so that a row can declare a graph or a node with no edge.
  uint32_t node(uint32_t graph, std::string_view name) {
    if (name.empty()) return kNoNode;
    const uint32_t id = nodes_.add(key(graph, name));
    if (id == builder_.graph_of.size()) builder_.graph_of.push_back(graph);
    return id;
  }

  void add_induced(const Graph& whole, uint32_t graph, std::vector<uint32_t>& set) {
    std::ranges::sort(set);
    set.erase(std::ranges::unique(set).begin(), set.end());
    const auto first = static_cast<uint32_t>(builder_.members.size());
    builder_.members.insert(builder_.members.end(), set.begin(), set.end());
    builder_.graph_of.resize(builder_.members.size(), graph);
    for (uint32_t i = 0; i < set.size(); ++i) {
      check_stop_at(first + i);
      const auto row = whole.neighbors(set[i]);
      const bool hub = row.size() > set.size();
      for (const uint32_t other : hub ? std::span<const uint32_t>(set) : row) {
        if (!std::ranges::binary_search(hub ? row : std::span<const uint32_t>(set), other))
          continue;
        builder_.add_edge(
            first + i,
            first + static_cast<uint32_t>(std::ranges::lower_bound(set, other) - set.begin()));
      }
    }
  }

  Collection finish() {
    if (!options_.node_labels.empty()) {
      for_each_record(
          options_.node_labels, {kGraphNames, kNodeNames}, 3,
          [&](std::span<const std::string_view> fields) {
            const uint32_t graph = graphs_.find(fields[0]);
            if (graph == kNoNode || fields[1].empty())
              throw BadValue(fmt::format("there is no graph {}, or the node has no name",
                                         in_quotes(fields[0])));
            const uint32_t id = node(graph, fields[1]);
            builder_.node_labels.resize(builder_.graph_of.size());
            builder_.node_labels[id] = label_hash(fields[2]);
          });
    }
    return std::move(builder_).finish(std::move(graphs_).take_names(), threads_);
  }

  const CollectionReadOptions& options_;
  unsigned threads_;
  const Monitor& monitor_;
  CollectionBuilder builder_;
  NameTable graphs_;
  NameTable nodes_;
};

Collection read_any(const std::string& path, const CollectionReadOptions& options, unsigned threads,
                    const Monitor& monitor) {
  refuse_ogb(path);
  CollectionReader reader(options, threads, monitor);
  std::error_code ignored;
  const bool table = options.subgraphs.empty() && !fs::is_directory(path, ignored);
  if (!table && !(options.graph_column + options.edge_label).empty())
    throw InputError("--graph-column and --edge-label apply only to a table");
  if (!options.subgraphs.empty()) return std::move(reader).read_subgraphs(path);
  if (options.directed == true || options.weighted == true || options.count_repeats ||
      options.missing_weight || !options.node_types.empty() ||
      (table && (options.min_weight || options.bipartite == true ||
                 !(options.weight + options.node_list).empty()))) {
    throw InputError(
        "a collection's graphs are undirected and unweighted, so options for direction, weights, "
        "sides and types do not apply");
  }
  if (table) return std::move(reader).read_table(path);
  std::vector<fs::path> files;
  std::vector<std::string> label_files;
  for (const auto& entry : fs::directory_iterator(path)) {
    const std::string name = entry.path().filename();
    const size_t mark = std::min(name.rfind("_A.txt"), name.rfind("_graph_indicator.txt"));
    if (mark != std::string::npos &&
        (fs::exists(fs::path(path) / (name.substr(0, mark) + "_graph_labels.txt")) ||
         name[mark + 1] == 'g')) {
      if (settings_of(options) != settings_of(CollectionReadOptions()))
        throw InputError("options for reading do not apply to a TU folder");
      return read_tu_folder(fs::path(path) / name.substr(0, mark + 1), threads);
    }
    const bool labels = fs::equivalent(entry.path(), options.node_labels, ignored) ||
                        to_lower(name).find("labels") != std::string::npos;
    if (labels) label_files.push_back(name);
    if (entry.is_regular_file() && !labels && !name.starts_with('.') && !is_work_file(name) &&
        !to_lower(name).starts_with("readme"))
      files.push_back(entry.path());
  }
  if (!label_files.empty())
    monitor.note(fmt::format("taken for labels, not for graphs: {}", fmt::join(label_files, ", ")));
  return std::move(reader).read_files(std::move(files));
}

}  // namespace

Collection read_collection(const std::string& path, const CollectionReadOptions& options,
                           unsigned threads, const Monitor& monitor) {
  validate(options);
  const Phase phase = reading(monitor, path);
  Collection collection = read_any(path, options, resolve_threads(threads), monitor);
  if (collection.size() == 0) throw InputError(fmt::format("{}: there is no graph in it", path));
  if (monitor.on_note) {
    monitor.note(fmt::format(
        "{} graphs, {} nodes, {} distinct edges; {} node labels, {} edge labels", collection.size(),
        collection.together.nodes(), describe(collection.together).edges,
        collection.node_labels.empty() ? "no" : "with",
        collection.edge_labels.empty() ? "no" : "with"));
  }
  return collection;
}

}  // namespace warpwalk
