#include "io/tables/triple_columns.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/graphs/edge_columns.h"
#include "warpwalk/frames.h"

namespace warpwalk {
namespace {

constexpr std::array<std::string_view, 11> kHeadNames{"head",    "startid",   "subject", "source",
                                                      "headid",  "headlabel", "src",     "from",
                                                      "entity1", "h",         "s"};
constexpr std::array<std::string_view, 12> kRelationNames{
    "relation",      "predicate",    "rel",      "relationid",
    "relationlabel", "relationship", "edgetype", "type",
    "label",         "property",     "r",        "p"};
constexpr std::array<std::string_view, 11> kTailNames{
    "tail", "endid", "object", "target", "tailid", "taillabel", "dst", "to", "entity2", "t", "o"};

/// Among three columns, the one whose values look most like relations: it shares none with the
/// two that share some, or it has far fewer.
size_t likeliest_relation(const TableLayout& layout) {
  constexpr size_t kFewestEntities = 5;
  const size_t first = layout.first_column;
  const std::array values{layout.values(first), layout.values(first + 1), layout.values(first + 2)};
  if (!values[1].are_numbers() && values[0].shared_with(values[2]) == 0) {
    const size_t with_first = values[1].shared_with(values[0]);
    const size_t with_last = values[1].shared_with(values[2]);
    // In an ontology, a few relations are heads too.
    if (with_first > 0 && with_last == 0 && values[2].distinct() <= values[1].distinct())
      return first + 2;
    if (with_last > 0 && with_first == 0 && values[0].distinct() <= values[1].distinct())
      return first;
  }
  const bool last_has_few =
      values[1].distinct() >= kFewestEntities && 2 * values[2].distinct() <= values[1].distinct();
  return last_has_few ? first + 2 : first + 1;
}

[[noreturn]] void ask(const TableLayout& layout, std::string_view cause,
                      const std::vector<size_t>& likeliest) {
  throw BadValue(fmt::format(
      "{}; {}. {}", cause, layout.present_columns(),
      likeliest.empty()
          ? "Choose them with --head, --relation and --tail"
          : fmt::format("The likeliest are --head {} --relation {} --tail {}. If they are in the "
                        "middle after all, pass --relation {}",
                        layout.argument(likeliest[0]), layout.argument(likeliest[1]),
                        layout.argument(likeliest[2]), layout.argument(layout.first_column + 1))));
}

}  // namespace

TableRequest triple_table_request(const TripleReadOptions& options) {
  return TableRequest::with(options, {kHeadNames, kRelationNames, kTailNames},
                            {options.head, options.relation, options.tail});
}

std::array<size_t, 3> choose_triple_columns(const TableLayout& layout,
                                            const TripleReadOptions& options) {
  if (layout.width < layout.first_column + 3)
    throw BadValue(fmt::format("the row has {} fields, but a triple has three",
                               layout.width - layout.first_column));
  const auto known = [&](const char* option, const std::string& given, ColumnNames names) {
    if (!given.empty()) return std::optional(layout.choose(option, given));
    for (const std::string_view& name : names) {
      // Gephi's Type is an edge's direction.
      const auto column = layout.find({&name, 1});
      if (column && !holds_directions(layout, *column)) return column;
    }
    return std::optional<size_t>();
  };
  std::array parts{known("--head", options.head, kHeadNames),
                   known("--relation", options.relation, kRelationNames),
                   known("--tail", options.tail, kTailNames)};
  if (std::ranges::count(parts, std::optional<size_t>()) > 0 &&
      layout.width > layout.first_column + 3)
    ask(layout, fmt::format("the row has {} fields, but a triple has three", layout.width), {});
  // The other columns fill the other parts, in order.
  const bool knows_relation = parts[1] || (parts[0] && parts[2]);
  size_t next = layout.first_column;
  for (auto& part : parts) {
    while (!part && std::ranges::count(parts, std::optional(next)) > 0) ++next;
    if (!part) part = next;
  }
  const std::array columns{*parts[0], *parts[1], *parts[2]};
  if (columns[0] == columns[1] || columns[1] == columns[2] || columns[0] == columns[2])
    ask(layout, "two parts of a triple would be one column", {});
  if (options.relation.empty() &&
      (layout.values(columns[1]).are_fractions() || layout.find(kWeightNames) == columns[1])) {
    throw BadValue(
        fmt::format("{} holds weights, not relations; for a weighted graph use `warpwalk train`, "
                    "or else pass --relation {}",
                    layout.column_label(columns[1]), layout.argument(columns[1])));
  }
  if (const size_t relation = likeliest_relation(layout);
      !knows_relation && relation != columns[1] && relation != layout.first_column + 1) {
    const size_t head = layout.first_column + (relation == layout.first_column ? 1 : 0);
    ask(layout, "the relations do not seem to be in the middle", {head, relation, head + 1});
  }
  return columns;
}

FramePlan plan_triples(const FrameSample& sample, const TripleReadOptions& options) {
  const TableLayout layout =
      layout_of(sample.header, sample.rows, sample.all_rows, triple_table_request(options));
  if (layout.sample.empty()) throw InputError("the table has no rows");
  const auto columns = choose_triple_columns(layout, options);
  return {.first_row = sample.rows.size() - layout.sample.size(),
          .ends = {columns.begin(), columns.end()}};
}

}  // namespace warpwalk
