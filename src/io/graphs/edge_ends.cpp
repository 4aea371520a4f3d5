#include "io/graphs/edge_ends.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/graphs/dense_matrix.h"
#include "io/text/headings.h"

namespace warpwalk {
namespace {

/// Comparing every pair of more columns would be slow, and the ends are never so far right.
constexpr std::size_t kMostCompared = 40;
/// Ratings are the ids of a few nodes too.
constexpr std::size_t kFewestSharedNumbers = 8;

Ends first_two(const TableLayout& layout) { return {layout.first_column, layout.first_column + 1}; }

bool is_year(std::string_view field) {
  return parse_count(field) >= 1800U && parse_count(field) <= 2100U;
}

/// By its heading or its values. Large whole numbers may be ids, so they do not count as times
/// here.
bool is_property(const TableLayout& layout, std::size_t column) {
  const ColumnValues values = layout.values(column);
  const bool are_years = column > layout.first_column + 1 && values.all(is_year);
  return (layout.names_columns() && (are_years || names_a_property(layout.header[column]))) ||
         values.are_fractions() || (!values.are_numbers() && values.all(is_time));
}

/// The share of two columns' distinct values that both have.
double overlap(const ColumnValues& a, const ColumnValues& b) {
  const std::size_t shared = a.shared_with(b);
  return static_cast<double>(shared) /
         static_cast<double>(std::max<std::size_t>(a.distinct() + b.distinct() - shared, 1));
}

/// A tree's first column may count its rows too, but then a weight follows, not a second end.
bool first_numbers_the_rows(const TableLayout& layout) {
  constexpr std::size_t kConvincingRows = 8;
  const std::size_t first = layout.first_column;
  if (layout.names_columns()) {
    const std::string heading = normalized(layout.header[first]);
    if (heading == "id" || heading == "edgeid" || heading == "edge" || heading == "suid")
      return true;
  }
  const std::array values{layout.values(first), layout.values(first + 1), layout.values(first + 2)};
  return layout.sample.size() >= kConvincingRows && values[0].count_rows() &&
         !is_property(layout, first + 2) && 4 * values[2].distinct() >= values[1].distinct() &&
         overlap(values[0], values[1]) < overlap(values[1], values[2]) + 0.05;
}

/// The first pair of headings like gene_a and gene_b, with no gene_c after them.
std::optional<Ends> twin_columns(const TableLayout& layout) {
  const Row& header = layout.header;
  const std::size_t compared = layout.names_columns() ? std::min(layout.width, kMostCompared) : 0;
  for (std::size_t a = layout.first_column; a < compared; ++a) {
    for (std::size_t b = layout.first_column; b < compared; ++b) {
      if (!are_twins(header[a], header[b]) || is_property(layout, a) || is_property(layout, b))
        continue;
      const auto goes_on = [&](const std::string& other) {
        return continues(header[b], other) || continues(other, header[a]);
      };
      if (std::ranges::none_of(header, goes_on)) return Ends{a, b};
    }
  }
  return std::nullopt;
}

/// The only two columns whose headings are those of nodes, as reviewerID and asin are.
std::optional<Ends> node_columns(const TableLayout& layout,
                                 const std::vector<std::size_t>& candidates) {
  std::vector<std::size_t> found;
  for (const std::size_t column : candidates) {
    if (names_an_id(layout.header[column]) || is_usual_heading(layout.header[column]))
      found.push_back(column);
  }
  return found.size() == 2 ? std::optional(Ends{found[0], found[1]}) : std::nullopt;
}

/// Another pair than the first two candidates, if those share next to nothing and the values point
/// to it. Numbers point to nothing unless a clock comes first: counts are often ids by chance.
std::optional<Ends> pair_by_values(const TableLayout& layout,
                                   const std::vector<std::size_t>& candidates) {
  constexpr double kMuch = 0.2;
  std::vector<ColumnValues> values;
  for (const std::size_t column : candidates) values.push_back(layout.values(column));
  if (values.size() < 3 ||
      10 * values[0].shared_with(values[1]) >= std::min(values[0].distinct(), values[1].distinct()))
    return std::nullopt;
  const bool numbers_count = layout.names_columns() || values[0].rise() ||
                             (!values[0].are_numbers() && values[0].all(is_time));
  for (std::size_t b = 2; b < values.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      const bool tells =
          !values[a].are_numbers() ||
          (numbers_count && b == a + 1 && values[a].shared_with(values[b]) >= kFewestSharedNumbers);
      if (tells && overlap(values[a], values[b]) > kMuch &&
          !std::ranges::equal(values[a].values(), values[b].values()))
        return Ends{candidates[a], candidates[b]};
    }
  }
  const bool are_names =
      !values[1].are_numbers() && !values[2].are_numbers() &&
      !values[2].all([](std::string_view field) { return field.starts_with('{'); });
  if (values.size() > 3 || !are_names) return std::nullopt;
  if (values[0].all(is_time) || values[0].are_fractions())
    return Ends{candidates[1], candidates[2]};
  // Between two columns of names, a few words are a relation.
  return 2 * values[1].distinct() <= values[2].distinct()
             ? std::optional(Ends{candidates[0], candidates[2]})
             : std::nullopt;
}

struct Guess {
  std::optional<Ends> likeliest;
  bool is_sure = false;  ///< That they are the first two columns.
};

std::vector<std::size_t> candidates_in(const TableLayout& layout) {
  std::vector<std::size_t> candidates;
  const std::size_t first = layout.first_column + (first_numbers_the_rows(layout) ? 1 : 0);
  for (std::size_t column = first; column < std::min(layout.width, kMostCompared); ++column) {
    // Ids may look like fractions, as arXiv's do.
    const bool by_place = !layout.names_columns() && column < first + 2;
    if (by_place || !is_property(layout, column)) candidates.push_back(column);
  }
  return candidates;
}

Guess guess_without_names(const TableLayout& layout) {
  // An id or a layer, then the ends, and then a weight.
  if (const std::size_t first = layout.first_column;
      layout.width == first + 4 && layout.values(first).rise()) {
    const std::array values{layout.values(first), layout.values(first + 1),
                            layout.values(first + 2)};
    const bool is_no_end =
        values[0].count_rows() || values[0].distinct() < values[1].distinct() / 10;
    if (is_no_end && overlap(values[1], values[2]) > 0.5 &&
        values[1].shared_with(values[2]) >= kFewestSharedNumbers)
      return {Ends{first + 1, first + 2}};
  }
  const std::vector<std::size_t> candidates = candidates_in(layout);
  const Ends ends = pair_by_values(layout, candidates).value_or(Ends{candidates[0], candidates[1]});
  const bool all_fractions = layout.width > ends[1] + 2 && layout.values(ends[0]).are_fractions() &&
                             layout.values(ends[1]).are_fractions();
  return {ends, ends == first_two(layout) && !all_fractions && !has_matrix_cells(layout)};
}

Guess guess_from_names(const TableLayout& layout) {
  const std::vector<std::size_t> candidates = candidates_in(layout);
  std::optional<Ends> ends = twin_columns(layout);
  if (!ends) ends = node_columns(layout, candidates);
  if (!ends && candidates.size() == 2 && layout.width <= kMostCompared)
    ends = {candidates[0], candidates[1]};
  if (ends) return {ends, std::ranges::max(*ends) == layout.first_column + 1};
  if (const auto pair = pair_by_values(layout, candidates)) return {pair};
  for (std::size_t i = 1; i < candidates.size(); ++i) {
    const ColumnValues other = layout.values(candidates[i]);
    if (other.distinct() > 1 &&
        !std::ranges::equal(other.values(), layout.values(candidates[0]).values()))
      return {Ends{candidates[0], candidates[i]}};
  }
  return {};
}

[[noreturn]] void ask_for_ends(const TableLayout& layout, std::optional<Ends> likeliest) {
  std::string text = fmt::format("it is not clear which columns are the ends of an edge; {}. ",
                                 layout.present_columns());
  if (!layout.has_options) throw BadValue(text + "Give them the headings source and target");
  const bool matrix = could_be_matrix(layout);
  if (matrix && (has_matrix_cells(layout) || (has_matrix_labels(layout) && !twin_columns(layout))))
    throw BadValue(
        text +
        "Pass --format matrix if this is a matrix, or else choose them with --source and --target");
  text += likeliest
              ? fmt::format("The likeliest are --source {} --target {}",
                            layout.argument((*likeliest)[0]), layout.argument((*likeliest)[1]))
              : "No two columns name the ends; if two hold them, choose them with --source and "
                "--target";
  if (!layout.names_columns() && likeliest != first_two(layout)) {
    text +=
        fmt::format(". If the first two are the ends after all, pass --source {} --target {}",
                    layout.argument(layout.first_column), layout.argument(layout.first_column + 1));
  }
  if (matrix) text += ". For a matrix, pass --format matrix";
  if (layout.header.empty() && layout.width == 3 && !layout.values(1).are_numbers())
    text += ". For triples, use `warpwalk transe`";
  if (std::ranges::count(layout.header, "shared interaction") > 0)
    text += ". From Cytoscape, export the network as SIF or GraphML";
  throw BadValue(text);
}

Ends detect_ends(const TableLayout& layout) {
  if (const auto named = named_ends(layout)) return *named;
  if (layout.header.empty() && layout.sample_is_all && layout.sample.size() == 2 &&
      layout.width > 4 && layout.sample[0].size() == layout.sample[1].size()) {
    throw BadValue(
        "two long rows look like an edge_index, which is transposed; save it with a row for each "
        "edge, or choose the ends with --source and --target");
  }
  if (layout.width == layout.first_column + 2) return first_two(layout);
  const Guess guess =
      layout.names_columns() ? guess_from_names(layout) : guess_without_names(layout);
  if (!guess.is_sure) ask_for_ends(layout, guess.likeliest);
  return first_two(layout);
}

}  // namespace

std::optional<Ends> named_ends(const TableLayout& layout) {
  const auto columns_named = [&](ColumnNames names) {
    std::vector<std::size_t> columns;
    for (const std::string_view& name : names) {
      const auto column = layout.find({&name, 1});
      if (!column) continue;
      // Further right, "from" and "to" may be dates, and "start" and "end" may be anything.
      const bool doubtful = is_property(layout, *column) || name == "start" || name == "end";
      if (*column < layout.first_column + 2 || !doubtful) columns.push_back(*column);
    }
    return columns;
  };
  if (!layout.find(kSourceNames)) return std::nullopt;
  const std::vector<std::size_t> sources = columns_named(kSourceNames);
  const std::vector<std::size_t> targets = columns_named(kTargetNames);
  for (const std::size_t source : sources) {
    for (const std::size_t target : targets) {
      const std::string& from = layout.header[source];
      const std::string& to = layout.header[target];
      const bool go_together = (sources.size() == 1 && targets.size() == 1) ||
                               are_twins(from, to) || kinds_of(from, to) == Kinds::kTwo;
      // In "drug,target,source", the source is where the row came from.
      const bool is_provenance = source > target && target > layout.first_column &&
                                 !is_property(layout, layout.first_column) &&
                                 layout.values(source).shared_with(layout.values(target)) == 0;
      if (go_together && !is_provenance) return Ends{source, target};
    }
  }
  return std::nullopt;
}

Ends choose_ends(const TableLayout& layout, const std::string& source, const std::string& target) {
  if (source.empty() && target.empty()) return detect_ends(layout);
  const auto partner = [&](std::size_t chosen, ColumnNames names) {
    if (const auto named = layout.find(names); named && named != chosen) return *named;
    const Ends usual = detect_ends(layout);
    if (std::ranges::count(usual, chosen) == 0)
      throw BadValue("choose both ends, with --source and --target");
    return usual[usual[0] == chosen ? 1 : 0];
  };
  Ends ends{};
  if (!source.empty()) ends[0] = layout.choose("--source", source);
  ends[1] = target.empty() ? partner(ends[0], kTargetNames) : layout.choose("--target", target);
  if (source.empty()) ends[0] = partner(ends[1], kSourceNames);
  if (ends[0] == ends[1]) throw BadValue("--source and --target are the same column");
  return ends;
}

}  // namespace warpwalk
