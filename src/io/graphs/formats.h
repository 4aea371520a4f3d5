// One reader per graph format. Each adds one file to the builder. A BadValue that it lets through
// is about the file as a whole.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files/input.h"
#include "graph/builder.h"
#include "warpwalk/labels.h"

namespace warpwalk {

/// A first row that was read as an edge, but that only the whole graph can tell from a header.
struct DoubtfulRow {
  std::string source;
  std::string target;
  std::string place;
};

std::optional<DoubtfulRow> read_edge_table(Input& input, GraphBuilder& builder);
void read_adjacency_list(Input& input, GraphBuilder& builder);
void read_sif(Input& input, GraphBuilder& builder);
void read_metis(Input& input, GraphBuilder& builder);
void read_dense_matrix(Input& input, GraphBuilder& builder);
void read_gexf(Input& input, GraphBuilder& builder);
void read_matrix_market(Input& input, GraphBuilder& builder);
void read_sparse_npz(Input& input, GraphBuilder& builder);
void read_graphml(Input& input, GraphBuilder& builder);
void read_gml(Input& input, GraphBuilder& builder);
void read_pajek(Input& input, GraphBuilder& builder);

/// Whether the first lines count nodes and edges and then list each edge from both of its ends.
bool looks_like_metis(Input& input);

/// Adds entries whose ends are row and column numbers from 0, as nodes named from `first_name`.
void add_matrix(std::uint64_t rows, std::uint64_t columns, std::uint32_t first_name,
                std::vector<EdgeBlock> blocks, GraphBuilder& builder);

/// What --node-list and --node-types hold.
struct NodeFiles {
  explicit NodeFiles(const ReadOptions& options);
  Graph finish(GraphBuilder&& builder) const;

  Names listed;
  Labels types;
};

/// The files behind paths that may be folders of shards, in order.
std::vector<std::string> list_files(std::span<const std::string> paths);

}  // namespace warpwalk
