// For bindings that hold tables in memory, so that they follow the same rules as files do.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "warpwalk/graph.h"
#include "warpwalk/transe.h"

#pragma GCC visibility push(default)
namespace warpwalk {

/// The first rows of a table, as text.
struct FrameSample {
  std::vector<std::string> header;  ///< Empty for a list of rows, whose first may be one.
  std::vector<std::vector<std::string>> rows;
  bool all_rows = false;
  std::vector<std::string> row_labels;  ///< Of a data frame that has an index; else empty.
};

/// How to read a table. Columns count from 0.
struct FramePlan {
  std::size_t first_row = 0;  ///< Of data.
  /// Source and target; or head, relation and tail. Empty for a matrix.
  std::vector<std::size_t> ends;
  std::optional<std::size_t> weight;
  std::optional<std::size_t> direction;
  bool bipartite = false;
  /// If not empty: the refusal, should one name turn out to be on both sides.
  std::string question;

  /// For a matrix: whether the labels of its rows are in its first column, or in its index.
  bool labels_in_column = false;
  bool labels_in_index = false;
  std::vector<std::string> column_labels;
  std::string corner;
};

/// These two throw InputError, naming the option that settles it, where the table can be read in
/// two ways.
FramePlan plan_edges(const FrameSample& sample, const ReadOptions& options,
                     const Monitor& monitor = {});
FramePlan plan_triples(const FrameSample& sample, const TripleReadOptions& options);

/// The graph of a matrix that has `columns` cells in each row. `row_labels` may be empty.
Graph make_graph(const FramePlan& matrix, std::span<const std::string> row_labels,
                 std::span<const double> cells, std::size_t columns, const ReadOptions& options,
                 unsigned threads = 0, const Monitor& monitor = {});

/// The sources and the targets of some edges.
using EdgeKeys = std::array<std::span<const std::uint64_t>, 2>;

/// Numbers the keys in order of first appearance, as a file's names would be. Fills `ends`, which
/// has two places for each edge, as `make_graph` takes it. Returns each row's key.
std::vector<std::uint64_t> number_ends(std::span<const EdgeKeys> batches,
                                       std::span<std::uint32_t> ends, const Monitor& monitor = {});

/// The library has no Parquet code of its own. A binding may lend it some.
struct ParquetBridge {
  std::function<Graph(const std::vector<std::string>&, const ReadOptions&, unsigned,
                      const Monitor&)>
      read_graph;
  std::function<Vectors(const std::string&)> read_vectors;
  std::function<void(const Vectors&, int descriptor)> write_vectors;
};

void set_parquet_bridge(ParquetBridge bridge);
}  // namespace warpwalk
#pragma GCC visibility pop
