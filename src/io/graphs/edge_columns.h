// Decides which columns of a table are an edge's ends, weight and direction.
#pragma once

#include <optional>
#include <string>

#include "graph/builder.h"
#include "io/graphs/edge_ends.h"
#include "io/text/headings.h"
#include "io/text/table_layout.h"
#include "io/text/weights.h"

namespace warpwalk {

struct EdgeColumns {
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;
  std::optional<std::size_t> type;  ///< Gephi's: Directed or Undirected.
  bool weight_in_dictionary = false;
  bool weight_is_guessed = false;  ///< Nothing but its place says that the column holds weights.
  bool any_width = false;
  bool has_node_lines = false;  ///< An edge list that `write_graph` wrote.
  DecimalMark decimal;
  Kinds kinds = Kinds::kOne;
  Declared direction = Declared::kNothing;

  /// How many columns a row must have.
  std::size_t needed() const;
  std::string describe(const TableLayout& layout) const;
  /// The two headings, for a question about the sides.
  std::string ends(const TableLayout& layout) const;
  /// Warns of a column of numbers that the user may take for the weights.
  void warn_of_unused(const TableLayout& layout, const ReadOptions& options,
                      const Monitor& monitor) const;
};

TableRequest edge_table_request(const ReadOptions& options);

/// Throws BadValue, naming the option that settles it, where the table can be read in two ways.
EdgeColumns choose_edge_columns(const TableLayout& layout, GraphBuilder& builder);

/// Throws BadValue if a field of a guessed weight column may be something else.
void check_guessed_weight(std::string_view field, std::optional<double> value);

/// Nothing for a field that is not one of Gephi's words.
std::optional<Declared> parse_edge_type(std::string_view field);
bool holds_directions(const TableLayout& layout, std::size_t column);

}  // namespace warpwalk
