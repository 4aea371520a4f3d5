#include "io/vectors/vector_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/apostrophe.h"
#include "graph/name_table.h"
#include "io/text/find_header.h"
#include "io/text/headings.h"

namespace warpwalk {
namespace {

float parse_value(std::string_view field) {
  float value = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error == std::errc() && end == field.data() + field.size()) return value;
  // No program groups the thousands of a coordinate, so a comma is its decimal mark.
  if (const auto number = parse_with_comma(field)) return static_cast<float>(*number);
  throw BadValue(field.empty() ? "a value is missing" : in_quotes(field) + " is not a number");
}

bool is_list(std::string_view field) { return field.starts_with('[') && field.ends_with(']'); }

/// As JSON, Python or NumPy prints one.
void parse_list(std::string_view list, std::vector<float>& values) {
  constexpr std::string_view kBetween = "[], \t\r\n";
  for (size_t at = 0; (at = list.find_first_not_of(kBetween, at)) != std::string_view::npos;) {
    const size_t end = std::min(list.find_first_of(kBetween, at), list.size());
    values.push_back(parse_value(list.substr(at, end - at)));
    at = end;
  }
}

/// A data frame numbers its columns from 0, with or without a heading for the names before them.
bool is_numbering(const TableLayout& layout) {
  const Row& top = layout.sample[0];
  const size_t first = is_number(top[0]) ? 0 : 1;
  if (layout.sample.size() < 2 || top.size() < first + 2) return false;
  for (size_t i = first; i < top.size(); ++i) {
    if (parse_count(top[i]) != i - first) return false;
  }
  const auto below = std::span(layout.sample).subspan(1);
  return first == 1 || ColumnValues(below, 0).are_fractions() ||
         ColumnValues(below, top.size() - 1).are_fractions();
}

struct Run {
  size_t first = 0;
  size_t count = 0;

  bool holds(size_t column) const { return column >= first && column < first + count; }
};

/// The columns with headings like x0, x1, x2, in any order. None if other columns could hold
/// coordinates too.
Run numbered_columns(const TableLayout& layout) {
  const Row& header = layout.header;
  Run run;
  for (size_t first = 0, end = 1; first < header.size(); first = end++) {
    while (end < header.size() && differ_by_number(header[end - 1], header[end])) ++end;
    if (end - first > std::max<size_t>(run.count, 1)) run = {first, end - first};
  }
  if (run.count == 0) return {};
  for (size_t column = 0; column < header.size(); ++column) {
    if (run.holds(column) || names_an_id(header[column])) continue;
    if (differ_by_number(header[column], header[run.first]) ||
        layout.values(column).are_fractions())
      return {};
  }
  // Where pandas has numbered every column, the first may hold the names.
  const ColumnValues first = layout.values(run.first);
  const bool are_ids = header[run.first] == "0" && layout.sample.size() > 3 && first.all_differ() &&
                       !first.are_fractions() && layout.values(run.first + 1).are_fractions();
  const bool are_words = first.all([](std::string_view field) { return !is_number(field); });
  return are_ids || are_words ? Run{run.first + 1, run.count - 1} : run;
}

std::optional<size_t> named_column(const TableLayout& layout) {
  if (const auto named = layout.find(kNodeNames)) return named;
  const auto found = std::ranges::find_if(layout.header, names_an_id);
  const bool is_alone = std::ranges::count_if(layout.header, names_an_id) == 1;
  return is_alone ? std::optional<size_t>(found - layout.header.begin()) : std::nullopt;
}

/// Names may look like fractions, as arXiv's do, but then they dwarf the values beside them.
bool holds_coordinates(const TableLayout& layout, size_t column) {
  constexpr double kFarLarger = 20;
  if (!layout.values(column).are_fractions()) return false;
  double own = 0;
  double others = 0;
  for (const Row& row : layout.sample) {
    for (size_t i = column; i < row.size(); ++i) {
      double& largest = i == column ? own : others;
      largest = std::max(largest, std::abs(parse_number(row[i]).value_or(0)));
    }
  }
  return own <= kFarLarger * others || others == 0;
}

/// Among the columns that hold no coordinate.
std::optional<size_t> name_column(const TableLayout& layout, std::vector<size_t> others) {
  if (const auto named = named_column(layout); named && std::ranges::count(others, *named) > 0)
    return named;
  const auto narrow_to = [&](auto test) {
    if (std::ranges::any_of(others, test)) std::erase_if(others, std::not_fn(test));
  };
  narrow_to([&](size_t column) {
    return layout.values(column).all_differ() && !layout.values(column).are_fractions();
  });
  narrow_to([&](size_t column) {
    return layout.header.empty() || !names_a_property(layout.header[column]);
  });
  narrow_to([&](size_t column) {
    return layout.header.empty() || !layout.header[column].empty() ||
           !layout.values(column).count_rows();
  });
  if (others.size() > 1) {
    throw BadValue(
        fmt::format("it is not clear which column holds the names; the columns are {}. The "
                    "likeliest is {}: give that one the heading `name`",
                    layout.list_columns(), layout.column_label(others[0])));
  }
  return others.empty() ? std::nullopt : std::optional(others[0]);
}

/// The column whose fields are whole lists of values.
Run list_column(const TableLayout& layout) {
  for (size_t column = 0; column < std::min(layout.width, layout.sample[0].size()); ++column) {
    const std::string& field = layout.sample[0][column];
    // A name such as [CLS] is no list.
    if (layout.dialect.delimiter != ' ' && is_list(field) &&
        field.find_first_not_of("[]0123456789+-.,eE \t\r\n") == std::string::npos)
      return {column, 1};
  }
  return {};
}

/// Every column but the names and an index. `numbers_are_values` says so of a first column too.
Run remaining_columns(const TableLayout& layout, bool numbers_are_values) {
  const size_t first = layout.first_column;
  const std::optional<size_t> named = named_column(layout);
  const bool names_are_elsewhere = numbers_are_values || named || first > 0;
  const bool is_value =
      named != first && (holds_coordinates(layout, first) ||
                         (names_are_elsewhere && layout.values(first).are_numbers()));
  Run run{first + (is_value ? 0 : 1), layout.width - first - (is_value ? 0 : 1)};
  if (!named || !run.holds(*named)) return run;
  if (named != layout.width - 1)
    throw BadValue(fmt::format("the names are among the values; move the column {} to the front",
                               layout.column_label(*named)));
  --run.count;
  return run;
}

VectorColumns choose_columns(const TableLayout& layout, bool numbers_are_values) {
  const Run list = list_column(layout);
  Run run = list.count > 0 ? list : numbered_columns(layout);
  if (run.count == 0) run = remaining_columns(layout, numbers_are_values);
  std::vector<float> listed;
  if (list.count > 0) parse_list(layout.sample[0][list.first], listed);
  const size_t dimensions = list.count > 0 ? listed.size() : run.count;
  if (dimensions == 0) throw BadValue("each line needs a name and then its values");
  std::vector<size_t> others;
  for (size_t column = 0; column < layout.width; ++column) {
    if (!run.holds(column)) others.push_back(column);
  }
  return {layout.width, name_column(layout, std::move(others)), run.first, dimensions,
          list.count > 0};
}

}  // namespace

Vectors read_vector_rows(Input& input, Dialect dialect, const VectorColumns& columns,
                         std::optional<Names> names, unsigned threads) {
  struct alignas(64) Piece {
    std::vector<std::pair<std::string_view, std::uint64_t>> names;
    std::vector<float> values;
  };
  std::vector<Piece> pieces(pieces_for(threads));
  NameTable table;
  std::vector<float> values;
  const auto parse = [&](unsigned index, RowScanner& rows) {
    Piece& piece = pieces[index];
    piece.names.clear();
    piece.values.clear();
    while (rows.next()) {
      auto fields = rows.fields();
      while (fields.size() > columns.fields && fields.back().empty())
        fields = fields.first(fields.size() - 1);
      const size_t before = piece.values.size();
      if (fields.size() == columns.fields && columns.in_list) {
        parse_list(fields[columns.first_value], piece.values);
      } else if (fields.size() == columns.fields) {
        for (const std::string_view field : fields.subspan(columns.first_value, columns.dimensions))
          piece.values.push_back(parse_value(field));
      }
      if (piece.values.size() - before != columns.dimensions) {
        const size_t found =
            columns.in_list
                ? piece.values.size() - before
                : fields.size() - std::min(fields.size(), columns.fields - columns.dimensions);
        throw BadValue(fmt::format("the line has {} values, but the vectors have {}", found,
                                   columns.dimensions));
      }
      if (columns.name) piece.names.emplace_back(fields[*columns.name], rows.line());
    }
  };
  scan_rows(input, dialect, threads, parse, [&](unsigned index) {
    for (const auto& [name, line] : pieces[index].names) {
      try {
        table.add_new(dialect.quotes ? without_apostrophe(name) : name);
      } catch (const BadValue& fault) {
        throw BadLine{line, fault.what()};
      }
    }
    values.insert(values.end(), pieces[index].values.begin(), pieces[index].values.end());
  });
  if (columns.name) names = std::move(table).take_names();
  const std::uint64_t rows = values.size() / columns.dimensions;
  return from_tensor({'f',
                      sizeof(float),
                      {rows, columns.dimensions},
                      false,
                      Array<float>::adopt(std::move(values)).as<char>()},
                     names);
}

Vectors read_vector_table(Input& input, const std::optional<Names>& names, unsigned threads) {
  // Between spaces, a quote is part of a word unless the file opens with R's quoted header.
  const bool opens_with_quote = input.peek(2).starts_with('"') && !input.peek(2).starts_with("\" ");
  TableLayout layout = read_layout(input, {.comments = false});
  if (layout.header.empty() && !layout.sample.empty()) {
    const Row top = layout.sample[0];
    const auto is_text = [](const std::string& field) {
      return !is_value(field) && !is_list(field);
    };
    if (is_numbering(layout) || top[0].empty() ||
        (top.size() > 1 && std::all_of(top.begin() + 1, top.end(), is_text))) {
      RowScanner row(input.peek_lines(1), layout.dialect);
      row.next();
      input.skip(row.offset(), row.next_line());
      layout.sample.erase(layout.sample.begin());
      set_header(layout, top);
    }
  }
  if (layout.sample.empty()) throw BadValue("there is no vector in it");
  const Dialect dialect{.delimiter = layout.dialect.delimiter,
                        .quotes = layout.dialect.delimiter != ' ' || opens_with_quote};
  // The projector's table has no names in it.
  const bool is_projector =
      names || (extension_of(input.name()) == "tsv" && !parse_count(layout.sample[0][0]));
  return read_vector_rows(input, dialect,
                          choose_columns(layout, is_projector && layout.header.empty()), names,
                          threads);
}

}  // namespace warpwalk
