// Labels and pairs of names: small tables, through the same layout rules as graphs.
#include <fmt/format.h>

#include <algorithm>

#include "graph/lookup.h"
#include "graph/sides.h"
#include "io/graphs/edge_ends.h"
#include "io/text/find_header.h"
#include "io/text/headings.h"
#include "warpwalk/labels.h"
#include "warpwalk/node_types.h"

namespace warpwalk {
namespace {

constexpr std::array<std::string_view, 14> kLabelNames{
    "label",  "labels",          "class", "category", "group", "community", "cluster",
    "target", "modularityclass", "topic", "y",        "type",  "nodetype",  "kind"};
constexpr std::array<std::string_view, 11> kOwnerNames{"id",       "node",   "nodeid",  "name",
                                                       "nodename", "graph",  "graphid", "ids",
                                                       "nodes",    "vertex", "entity"};

[[noreturn]] void ask(const TableLayout& layout, std::string_view what, std::string_view option,
                      size_t likeliest) {
  throw BadValue(fmt::format(
      "it is not clear which column holds the {}; {}. {}", what, layout.present_columns(),
      layout.has_options
          ? fmt::format("The likeliest is {} {}{}", option, layout.argument(likeliest),
                        what == "labels"
                            ? ". If several hold labels, write a row for each name and label"
                            : "")
          : "Keep only the column of names and then that of types"));
}

/// Apart from `other`, the first column that gets the least from `rank(values)`.
template <class Rank>
size_t best_column(const TableLayout& layout, std::optional<size_t> other, Rank rank) {
  size_t best = other == 0U ? 1 : 0;
  for (size_t column = best + 1; column < layout.width; ++column) {
    if (column != other && rank(layout.values(column)) < rank(layout.values(best))) best = column;
  }
  return best;
}

auto as_names(const ColumnValues& values) {
  return -static_cast<std::ptrdiff_t>(values.distinct());
}

/// A few words are likelier than a few numbers, which may be features.
auto as_labels(const ColumnValues& values) {
  return std::tuple(values.all_differ() || values.distinct() < 2, values.are_numbers(),
                    values.distinct());
}

size_t name_column(const TableLayout& layout, const LabelOptions& options) {
  constexpr size_t kConvincingRows = 8;
  if (!options.name_column.empty()) return layout.choose("--name-column", options.name_column);
  const auto labels = options.label_column.empty()
                          ? layout.find(kLabelNames)
                          : layout.choose("--label-column", options.label_column);
  if (const auto named = layout.find(kOwnerNames); named && named != labels) return *named;
  if (layout.width < 2) return 0;
  const size_t first = layout.first_column;
  if (layout.width == first + 2 && labels == first && !layout.values(first + 1).are_numbers())
    return first + 1;
  if (layout.width == 2 && labels == 0U) return 1;
  const ColumnValues values = layout.values(first);
  const size_t likeliest = best_column(layout, labels, as_names);
  const bool are_labels =
      labels == first ||
      (layout.sample.size() >= kConvincingRows && layout.values(likeliest).all_differ() &&
       2 * values.distinct() < layout.sample.size() && !layout.values(likeliest).are_fractions());
  const bool is_unknown =
      layout.names_columns() && layout.width > first + 2 && !names_an_id(layout.header[first]);
  if (are_labels || is_unknown) ask(layout, "names", "--name-column", likeliest);
  return first;
}

/// Whether the columns after the name draw on one set of labels, and no row has a label twice.
bool lists_labels(const TableLayout& layout, size_t owner) {
  const auto is_ragged = [&](const Row& row) {
    return filled_width(row, layout.dialect.delimiter) != layout.width;
  };
  if (std::ranges::any_of(layout.sample, is_ragged)) return true;
  const auto has_repeat = [&](const Row& row) {
    std::set<std::string_view> seen;
    for (size_t i = 0; i < layout.width; ++i) {
      if (i != owner && !seen.insert(row[i]).second) return true;
    }
    return false;
  };
  return std::ranges::none_of(layout.sample, has_repeat) &&
         layout.values(layout.width - 1).shared_with(layout.values(layout.width - 2)) > 0;
}

/// Nothing means every column but the owner's.
std::optional<size_t> label_column(const TableLayout& layout, const std::string& given,
                                   size_t owner) {
  if (!given.empty()) return layout.choose("--label-column", given);
  if (layout.width <= layout.first_column + 2 && owner >= layout.first_column) return std::nullopt;
  if (layout.header.empty() && lists_labels(layout, owner)) return std::nullopt;
  std::vector<size_t> known;
  for (const std::string_view& name : kLabelNames) {
    if (const auto found = layout.find({&name, 1}); found && found != owner)
      known.push_back(*found);
  }
  // Gephi's Label is a name to show.
  std::erase_if(known, [&](size_t column) {
    return layout.sample.size() > 3 && layout.values(column).all_differ();
  });
  const auto is_indicator = [&](size_t column) {
    return column == owner || layout.values(column).all([](std::string_view field) {
      return field == "0" || field == "1";
    });
  };
  bool are_indicators = known.empty() && layout.width > layout.first_column + 3;
  for (size_t column = layout.first_column; column < layout.width && are_indicators; ++column)
    are_indicators = is_indicator(column);
  if (are_indicators)
    throw BadValue(
        "each column seems to mark one class with 0 or 1; write a row for each name and label");
  if (known.size() != 1)
    ask(layout, "labels", "--label-column",
        known.empty() ? best_column(layout, owner, as_labels) : known[0]);
  return known[0];
}

/// One usual heading in a first row that shares nothing with the others is enough for a header.
TableLayout read_label_layout(Input& input, const LabelOptions& options) {
  TableLayout layout = read_layout(input, {.known = {kOwnerNames, kLabelNames},
                                           .chosen = {options.label_column, options.name_column}});
  if (!layout.header.empty() || layout.sample.size() < 2) return layout;
  const Row top = layout.sample[0];
  const auto rest = std::span(layout.sample).subspan(1);
  bool recurs = top.size() != layout.width;
  for (size_t i = 0; i < top.size() && !recurs; ++i)
    recurs = std::ranges::count(ColumnValues(rest, i).values(), top[i]) > 0;
  const bool heads_labels = find_column(top, kLabelNames) && is_usual_heading(top[0]);
  if (recurs ||
      !(find_column(top, kOwnerNames) || heads_labels || (top[0].empty() && top.size() == 2)))
    return layout;
  layout.sample.erase(layout.sample.begin());
  set_header(layout, top);
  return layout;
}

Labels read_label_rows(Input& input, const LabelOptions& options, bool has_options) {
  TableLayout layout = read_label_layout(input, options);
  if (layout.sample.empty()) throw BadValue("there is no label in it");
  layout.has_options = has_options;
  const size_t owner = name_column(layout, options);
  const std::optional<size_t> column = label_column(layout, options.label_column, owner);
  if (column == owner) throw BadValue("the names and the labels would be one column");
  layout.has_options = false;
  const bool numbered =
      std::ranges::all_of(layout.sample, [](const Row& row) { return row.size() == 1; });
  NameTable names;
  NameTable classes;
  Labels labels;
  for_each_row(input, layout.dialect, [&](RowScanner& rows) {
    if (!layout.holds_data(rows)) return;
    const auto fields = rows.fields();
    if (numbered ? fields.size() != 1
                 : fields.size() <= std::max<size_t>({owner, column.value_or(0), 1})) {
      throw BadValue(numbered ? "expected one label" : "expected a name and its label");
    }
    if (numbered)
      return labels.pairs.push_back(
          {names.add(fmt::to_string(names.size() + 1)), classes.add(fields[0])});
    for (size_t i = column.value_or(layout.first_column); i < fields.size() && fields[i] != "#";
         ++i) {
      if (i != owner && column.value_or(i) == i && !fields[i].empty())
        labels.pairs.push_back({names.add(fields[owner]), classes.add(fields[i])});
    }
  });
  if (labels.pairs.empty()) throw BadValue("the column of labels is empty");
  std::ranges::sort(labels.pairs, stoppable());
  labels.pairs.erase(std::ranges::unique(labels.pairs).begin(), labels.pairs.end());
  labels.names = std::move(names).take_names();
  labels.classes = std::move(classes).take_names();
  return labels;
}

Labels read_label_file(const std::string& path, const LabelOptions& options, bool has_options,
                       const Monitor& monitor) {
  const Phase phase = reading(monitor, path);
  Input input(path);
  try {
    return read_label_rows(input, options, has_options);
  } catch (const BadValue& fault) {
    input.fail(fault.what());
  }
}

}  // namespace

Labels read_labelled_table(const std::string& path, const LabelOptions& options,
                           const Monitor& monitor) {
  return read_label_file(path, options, true, monitor);
}

Labels read_labels(const std::string& path, const std::string& column, const Monitor& monitor) {
  return read_labelled_table(path, {.label_column = column}, monitor);
}

Labels read_node_types(const std::string& path, const Monitor& monitor) {
  return read_label_file(path, {}, false, monitor);
}

std::vector<NodePair> read_pairs(const std::string& path, const Names& names,
                                 const ReadOptions& options, const Monitor& monitor) {
  const Phase phase = reading(monitor, path);
  Input input(path);
  const TableLayout layout =
      read_layout(input, {.known = {kSourceNames, kTargetNames}, .comments = options.comments});
  if (layout.sample.empty()) input.fail("there is no pair in it");
  Ends ends{0, 1};
  try {
    if (layout.width > 1) ends = choose_ends(layout, "", "");
  } catch (const BadValue& fault) {
    input.fail(fault.what());
  }
  const size_t source = ends[0];
  const size_t target = ends[1];
  const Lookup lookup(names, "node");
  std::vector<NodePair> pairs;
  for_each_row(input, layout.dialect, [&](RowScanner& rows) {
    if (!layout.holds_data(rows)) return;
    if (rows.fields().size() <= std::max(source, target)) throw BadValue("expected two names");
    pairs.push_back({lookup.row(rows.fields()[source], kSidePrefixes[0]),
                     lookup.row(rows.fields()[target], kSidePrefixes[1])});
  });
  if (pairs.empty()) input.fail("there is no pair in it");
  return pairs;
}

}  // namespace warpwalk
