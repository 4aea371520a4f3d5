// Small tables about named rows: their labels, and pairs of them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "warpwalk/graph.h"

#pragma GCC visibility push(default)
namespace warpwalk {

/// Names with one or more classes each.
struct Labels {
  Names names;
  Names classes;
  std::vector<std::array<std::uint32_t, 2>> pairs;  ///< Rows of a name and of its class.
};

/// Each is a column's name, or its number from 1. They are needed only where a table leaves doubt.
struct LabelOptions {
  std::string label_column;
  std::string name_column;
};

/// Rows of a name and its labels; a file with one label a line names its rows from 1.
Labels read_labelled_table(const std::string& path, const LabelOptions& options,
                           const Monitor& monitor = {});
/// The same, with only the column of labels to choose.
Labels read_labels(const std::string& path, const std::string& column = "",
                   const Monitor& monitor = {});

using NodePair = std::array<std::uint32_t, 2>;

/// Pairs of names from a table, as rows of `names`. Throws InputError for a name that is not there.
std::vector<NodePair> read_pairs(const std::string& path, const Names& names,
                                 const ReadOptions& options = {}, const Monitor& monitor = {});

}  // namespace warpwalk
#pragma GCC visibility pop
