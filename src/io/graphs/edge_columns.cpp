#include "io/graphs/edge_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/graphs/dense_matrix.h"

namespace warpwalk {
namespace {

constexpr std::string_view kAskWeighted = "pass --weighted or --unweighted";

/// Whether the column rises as a clock does: for long, or while an edge comes again.
bool is_clock(const TableLayout& layout, const EdgeColumns& columns, std::size_t column) {
  constexpr std::size_t kFewestTicks = 4;
  constexpr std::size_t kManyTicks = 200;
  const ColumnValues values = layout.values(column);
  if (values.all(is_time)) return true;
  if (!values.rise() || values.distinct() < kFewestTicks) return false;
  std::map<std::array<std::string, 2>, std::string> first_seen;
  return values.distinct() >= kManyTicks || std::ranges::any_of(layout.sample, [&](const Row& row) {
           return column < row.size() &&
                  first_seen.try_emplace({row[columns.source], row[columns.target]}, row[column])
                          .first->second != row[column];
         });
}

/// Reads what our own banner or KONECT's first line declares. Returns whether it declares weights.
std::optional<bool> read_declaration(const TableLayout& layout, EdgeColumns& columns,
                                     GraphBuilder& builder) {
  if (layout.preamble.empty()) return std::nullopt;
  const std::string& line = layout.preamble[0];
  const auto says = [&](std::string_view word) { return line.find(word) != std::string::npos; };
  if (line.starts_with(kEdgeListBanner)) {
    columns.has_node_lines = true;
    columns.direction = says(" directed") ? Declared::kDirected : Declared::kSymmetric;
    if (says("bipartite")) builder.declare_bipartite();
    return says(" weighted");
  }
  RowScanner words(std::string_view(line).substr(1), {});
  if (line[0] != '%' || !words.next() || words.fields().size() != 2) return std::nullopt;
  const std::string_view kind = words.fields()[0];
  if (kind != "sym" && kind != "asym" && kind != "bip") return std::nullopt;
  if (kind == "bip") builder.declare_bipartite();
  columns.direction = kind == "asym" ? Declared::kDirected : Declared::kUndirected;
  return words.fields()[1] != "unweighted" && layout.width > 2;
}

/// Refuses two columns of ends whose values show that they cannot be what they seem.
void check_ends(const TableLayout& layout, const ReadOptions& options, const EdgeColumns& columns) {
  const std::array ends{layout.values(columns.source), layout.values(columns.target)};
  for (const std::size_t column : {columns.source, columns.target}) {
    const auto is_empty = [&](const Row& row) {
      return column < row.size() && row[column].empty();
    };
    if (!layout.header.empty() && std::ranges::all_of(layout.sample, is_empty))
      throw BadValue(fmt::format("the column {} is empty, but should name an end of each edge",
                                 layout.column_label(column)));
    if (options.source.empty() && layout.find(kWeightNames) == column &&
        layout.values(column).are_fractions())
      throw BadValue(fmt::format("the column {} holds weights, so one end of each edge is missing",
                                 layout.column_label(column)));
  }
  const auto is_whole = [](std::string_view field) { return parse_count(field).has_value(); };
  const auto has_point_zero = [&](std::string_view field) {
    return field.ends_with(".0") && is_whole(field.substr(0, field.size() - 2));
  };
  for (std::size_t end = 0; end < 2 && columns.kinds != Kinds::kTwo && options.bipartite != true;
       ++end) {
    if (!ends[end].all(has_point_zero) || !ends[1 - end].all(is_whole)) continue;
    throw BadValue(
        fmt::format("the {} look like the {} with .0 added, but 1.0 and 1 are different names; "
                    "save both columns as whole numbers",
                    end == 0 ? "sources" : "targets", end == 0 ? "targets" : "sources"));
  }
  const auto is_two_words = [](std::string_view field) {
    return std::ranges::count(field, ' ') == 1;
  };
  if (layout.width == 2 && layout.header.empty() && layout.has_options &&
      options.delimiter.empty() && layout.dialect.delimiter == '\t' && ends[0].all(is_two_words) &&
      ends[1].are_numbers()) {
    throw BadValue(
        "each line is two words, a tab and a number; pass --delimiter space if the number is a "
        "weight, or --delimiter tab");
  }
}

void guess_weight(const TableLayout& layout, const ReadOptions& options, EdgeColumns& columns) {
  const std::size_t third = layout.first_column + 2;
  if (layout.width <= third || options.weighted == false) return;
  if (layout.width > third + 1 || std::max(columns.source, columns.target) == third) {
    if (!options.source.empty() && !options.target.empty()) return;
    throw BadValue(fmt::format(
        "there are {} columns and no names for them; {} (the weight is then the third column, or "
        "--weight), "
        "with --bipartite too if the first two are different kinds of thing, such as users and "
        "items{}{}",
        layout.width, kAskWeighted,
        layout.header.empty() ? ". If each line lists a node's neighbours, pass --format adjlist"
                              : "",
        could_be_matrix(layout) ? ". For a matrix, pass --format matrix" : ""));
  }
  if (is_clock(layout, columns, third)) {
    throw BadValue(
        fmt::format("the third column may hold times, not weights; {}, or --count-repeats to weigh "
                    "an edge by its rows",
                    kAskWeighted));
  }
  columns.weight = third;
  columns.weight_is_guessed = true;
}

void choose_weight(const TableLayout& layout, const GraphBuilder& builder,
                   std::optional<bool> declared, EdgeColumns& columns) {
  const ReadOptions& options = builder.options();
  const std::size_t after_ends = std::max(columns.source, columns.target) + 1;
  const auto is_dictionary = [](std::string_view field) { return field.starts_with('{'); };
  if (layout.width == 3 && layout.values(2).all(is_dictionary)) {
    columns.weight = 2;
    columns.weight_in_dictionary = true;
  } else if (!options.weight.empty()) {
    columns.weight = layout.choose("--weight", options.weight);
  } else if (const auto named = layout.find(kWeightNames);
             named && named != columns.source && named != columns.target) {
    columns.weight = named;
  } else if (declared == true || builder.needs_weights()) {
    const bool only_candidate = !layout.names_columns() || after_ends + 1 == layout.width;
    if (after_ends >= layout.width || !only_candidate) {
      throw BadValue(layout.width == 2
                         ? "--weighted or --min-weight needs weights, but there are only two "
                           "columns; --count-repeats makes weights of repeated rows"
                         : "no column has a weight's name; choose one with --weight among " +
                               layout.list_columns());
    }
    columns.weight = after_ends;
  } else if (!declared && !layout.names_columns()) {
    guess_weight(layout, options, columns);
  }
  if (columns.weight == columns.source || columns.weight == columns.target) {
    throw BadValue("--weight is also the column of an end");
  }
}

}  // namespace

std::optional<Declared> parse_edge_type(std::string_view field) {
  const std::string word = to_lower(field);
  if (word == "directed") return Declared::kDirected;
  if (word == "undirected" || word == "mutual") return Declared::kUndirected;
  return word.empty() ? std::optional(Declared::kNothing) : std::nullopt;
}

bool holds_directions(const TableLayout& layout, std::size_t column) {
  return layout.values(column).all(
      [](std::string_view field) { return parse_edge_type(field).has_value(); });
}

void check_guessed_weight(std::string_view field, std::optional<double> value) {
  if (!value) {
    throw BadValue(fmt::format(
        "the third column holds {}, which is no weight; pass --unweighted to ignore it, use "
        "`warpwalk transe` for triples, or put quotes around a name with a space",
        in_quotes(field)));
  }
  const bool leading_zero =
      field.size() > 1 && field[0] == '0' && field[1] >= '0' && field[1] <= '9';
  if (*value == 0 || leading_zero) {
    throw BadValue(
        fmt::format("the third column holds {}, so it may not be a weight; {}, or use "
                    "`warpwalk transe` for triples",
                    in_quotes(field), kAskWeighted));
  }
}

TableRequest edge_table_request(const ReadOptions& options) {
  return TableRequest::with(options, {kSourceNames, kTargetNames},
                            {options.source, options.target});
}

EdgeColumns choose_edge_columns(const TableLayout& layout, GraphBuilder& builder) {
  EdgeColumns columns;
  const std::optional<bool> declared = read_declaration(layout, columns, builder);
  if (layout.sample.empty()) return columns;
  if (layout.width < 2) {
    throw BadValue(
        "each line has one field, but an edge needs two; --delimiter says what splits them");
  }
  const ReadOptions& options = builder.options();
  const bool chosen = !options.source.empty() || !options.target.empty();
  const bool is_declared = declared && !chosen;
  // In three columns of numbers with no names, --weighted says what the third is.
  const bool weight_is_last = !chosen && options.weighted == true && options.weight.empty() &&
                              layout.header.empty() && layout.width == 3 &&
                              layout.values(2).are_numbers();
  const Ends ends = is_declared || weight_is_last
                        ? Ends{0, 1}
                        : choose_ends(layout, options.source, options.target);
  columns.source = ends[0];
  columns.target = ends[1];
  columns.any_width = !options.source.empty() && !options.target.empty() && layout.header.empty();
  if (layout.names_columns())
    columns.kinds = kinds_of(layout.header[ends[0]], layout.header[ends[1]]);
  if (!is_declared) check_ends(layout, options, columns);
  if (builder.wants_weights()) choose_weight(layout, builder, declared, columns);
  if (columns.weight && !columns.weight_in_dictionary) {
    columns.decimal = layout.decimal_mark(options.decimal, *columns.weight, 1);
  }
  constexpr std::array<std::string_view, 1> kTypeNames{"type"};
  const auto type = layout.find(kTypeNames);
  // Neo4j's :TYPE names a relationship, which may well be DIRECTED.
  if (type && layout.header[*type].find(':') == std::string::npos &&
      holds_directions(layout, *type))
    columns.type = type;
  return columns;
}

std::size_t EdgeColumns::needed() const {
  return std::max({source, target, weight.value_or(0), type.value_or(0)}) + 1;
}

std::string EdgeColumns::describe(const TableLayout& layout) const {
  constexpr std::size_t kMostListed = 20;
  std::string text =
      fmt::format("source {}, target {}", layout.column_label(source), layout.column_label(target));
  if (weight) text += ", weight " + layout.column_label(*weight);
  if (type) text += ", direction " + layout.column_label(*type);
  std::vector<std::string> unused;
  for (std::size_t column = 0; column < layout.width && unused.size() <= kMostListed; ++column) {
    if (column == source || column == target || column == weight || column == type) continue;
    unused.push_back(unused.size() == kMostListed ? "and more" : layout.column_label(column));
  }
  return unused.empty() ? text : fmt::format("{}; not used: {}", text, fmt::join(unused, ", "));
}

std::string EdgeColumns::ends(const TableLayout& layout) const {
  return fmt::format("the columns {} and {}", layout.column_label(source),
                     layout.column_label(target));
}

void EdgeColumns::warn_of_unused(const TableLayout& layout, const ReadOptions& options,
                                 const Monitor& monitor) const {
  if (weight || options.weighted || options.count_repeats || !layout.names_columns()) return;
  for (std::size_t column = std::max(source, target) + 1; column < layout.width; ++column) {
    const ColumnValues values = layout.values(column);
    if (!values.are_numbers() || values.all(is_time) || names_an_id(layout.header[column]))
      continue;
    return monitor.warn(
        fmt::format("the graph is unweighted; --weight {} would take its weights from that column",
                    layout.argument(column)));
  }
}

}  // namespace warpwalk
