// Edge lists and edge tables, in every dialect.
#include <fmt/format.h>

#include <algorithm>

#include "io/graphs/dense_matrix.h"
#include "io/graphs/edge_columns.h"
#include "io/graphs/formats.h"
#include "io/text/find_header.h"
#include "io/text/name_batch.h"

namespace warpwalk {
namespace {

/// What one piece of the text holds.
struct alignas(64) Piece {
  NameBatch names;
  std::vector<float> weights;
  std::vector<Declared> kinds;          ///< Per record, if the table has a direction column.
  std::vector<std::size_t> node_lines;  ///< The records that only name a node.
  std::uint64_t weighted = 0;
  std::uint64_t skipped = 0;
};

class EdgeTableReader {
 public:
  EdgeTableReader(const TableLayout& layout, const EdgeColumns& columns, GraphBuilder& builder)
      : layout_(layout),
        columns_(columns),
        builder_(builder),
        needed_(columns.needed()),
        weight_key_(builder.options().weight.empty() ? "weight" : builder.options().weight),
        pieces_(pieces_for(builder.threads())) {}

  /// Returns how many comments and repeated headers it skipped.
  std::uint64_t read(Input& input) {
    scan_rows(
        input, layout_.dialect, builder_.threads(),
        [&](unsigned piece, RowScanner& rows) { parse(pieces_[piece], rows); },
        [&](unsigned piece) { commit(pieces_[piece]); });
    return skipped_;
  }

 private:
  void parse(Piece& piece, RowScanner& rows) const {
    piece.names.start(builder_.names());
    piece.weights.clear();
    piece.kinds.clear();
    piece.node_lines.clear();
    piece.weighted = piece.skipped = 0;
    const bool all_data = layout_.header.empty();
    while (rows.next()) {
      if ((all_data && !rows.marked()) || layout_.holds_data(rows)) {
        parse_edge(piece, rows);
      } else if (!columns_.has_node_lines || !parse_node_line(piece, rows)) {
        ++piece.skipped;
      }
    }
    piece.names.look_up();
  }

  void parse_edge(Piece& piece, const RowScanner& rows) const {
    const auto fields = rows.fields();
    if (fields.size() != layout_.width) check_width(fields);
    piece.names.push(builder_.key(fields[columns_.source], false), rows.line());
    piece.names.push(builder_.key(fields[columns_.target], true), rows.line());
    if (columns_.weight) {
      piece.weights.push_back(parse_edge_weight(
          piece, *columns_.weight < fields.size() ? fields[*columns_.weight] : ""));
    }
    if (columns_.type) {
      const std::optional<Declared> kind = parse_edge_type(fields[*columns_.type]);
      if (!kind) {
        throw BadValue(fmt::format("the type {} is neither Directed nor Undirected",
                                   in_quotes(fields[*columns_.type])));
      }
      piece.kinds.push_back(*kind);
    }
  }

  void check_width(std::span<const std::string_view> fields) const {
    if (columns_.any_width && fields.size() >= needed_) return;
    const bool lacks_weight =
        fields.size() + 1 == layout_.width && columns_.weight == fields.size();
    if (lacks_weight && builder_.options().missing_weight) return;
    try {
      layout_.check_width(fields, needed_);
    } catch (const BadValue& fault) {
      throw BadValue(fmt::format(
          "{}{}{}", fault.what(),
          lacks_weight ? ". If only its weight is missing, pass --missing-weight 1" : "",
          layout_.header.empty() ? ". If each line lists a node's neighbours, pass --format adjlist"
                                 : ""));
    }
  }

  float parse_edge_weight(Piece& piece, std::string_view field) const {
    if (columns_.weight_in_dictionary && !field.empty()) {
      const auto value = dictionary_value(field, weight_key_);
      if (!value) return builder_.missing_weight();
      field = *value;
    }
    ++piece.weighted;
    if (builder_.options().missing_weight && is_missing(field)) return builder_.missing_weight();
    if (!columns_.weight_is_guessed) return parse_weight(field, columns_.decimal);
    const auto value = columns_.decimal.parse(field);
    if (!value && is_missing(field)) return parse_weight(field);
    check_guessed_weight(field, value);
    return checked_weight(value.value_or(0));
  }

  /// "#node NAME" or "#right-node NAME" holds a node's place in the order.
  bool parse_node_line(Piece& piece, RowScanner& rows) const {
    rows.split_marked();
    const auto fields = rows.fields();
    if (fields.size() != 2 || (fields[0] != "#node" && fields[0] != "#right-node")) return false;
    piece.node_lines.push_back(piece.names.size() / 2);
    for (int end = 0; end < 2; ++end) {
      piece.names.push(builder_.key(fields[1], fields[0] != "#node"), rows.line());
    }
    if (columns_.weight) piece.weights.push_back(0);

    return true;
  }

  void commit(Piece& piece) {
    const std::vector<uint32_t>& ends =
        piece.names.commit([&](const NameTable::Key& key) { return builder_.node(key); });
    skipped_ += piece.skipped;
    for (std::size_t i = 0; i < piece.kinds.size(); ++i) {
      builder_.add_edge(ends[2 * i], ends[2 * i + 1],
                        piece.weighted > 0 ? std::optional(piece.weights[i]) : std::nullopt,
                        piece.kinds[i]);
    }
    if (!piece.kinds.empty()) return;
    block_.ends.clear();
    block_.weights.clear();
    block_.direction = columns_.direction;
    piece.node_lines.push_back(ends.size() / 2);
    std::size_t first = 0;
    for (const std::size_t end : piece.node_lines) {
      block_.ends.insert(block_.ends.end(), ends.data() + 2 * first, ends.data() + 2 * end);
      if (columns_.weight)
        block_.weights.insert(block_.weights.end(), piece.weights.data() + first,
                              piece.weights.data() + end);
      first = end + 1;
    }
    builder_.add(block_, piece.weighted);
  }

  const TableLayout& layout_;
  const EdgeColumns& columns_;
  GraphBuilder& builder_;
  std::size_t needed_;
  std::string weight_key_;
  std::vector<Piece> pieces_;
  EdgeBlock block_;
  std::uint64_t skipped_ = 0;
};

/// A list that is sorted, or numbered as it goes, may well start with the edge 0,1. Any other would
/// do so only by chance.
bool may_start_with_column_numbers(const TableLayout& layout) {
  constexpr std::size_t kConvincingRows = 8;
  const auto is_early = [](const std::string& name) { return parse_count(name).value_or(3) < 3; };
  return layout.header.empty() && layout.dialect.delimiter != ' ' &&
         layout.sample.size() >= kConvincingRows && numbers_columns(layout.sample[0]) &&
         layout.sample[1].size() > 1 && !is_early(layout.sample[1][0]) &&
         !is_early(layout.sample[1][1]) && !layout.values(0).rise() && !layout.values(1).rise();
}

void say_what_else_it_may_be(const TableLayout& layout, const EdgeColumns& columns,
                             const GraphBuilder& builder) {
  const ReadOptions& options = builder.options();
  columns.warn_of_unused(layout, options, builder.monitor());
  const auto says_directed = [](const std::string& line) { return line.starts_with("# Directed"); };
  if (!options.directed && std::ranges::any_of(layout.preamble, says_directed))
    builder.monitor().warn(
        "a comment calls the graph directed; it is read so only with --directed");
  if (!layout.names_columns() && layout.width > 2 && !options.bipartite &&
      columns.direction == Declared::kNothing && layout.values(columns.source).are_numbers() &&
      layout.values(columns.target).are_numbers()) {
    builder.monitor().note(
        "both columns are read as one set of nodes; for two, such as users and items, pass "
        "--bipartite");
  }
}

}  // namespace

std::optional<DoubtfulRow> read_edge_table(Input& input, GraphBuilder& builder) {
  const ReadOptions& options = builder.options();
  const TableLayout layout = read_layout(input, edge_table_request(options));
  if (const auto matrix = find_matrix(layout, options)) {
    read_dense_matrix(input, layout, *matrix, builder);
    return std::nullopt;
  }
  if (!options.header && layout.preamble.empty() && may_start_with_column_numbers(layout))
    input.fail_at(layout.first_line,
                  "the line may number the columns, as pandas does; pass --header to skip it, or "
                  "--no-header");
  const EdgeColumns columns = choose_edge_columns(layout, builder);
  if (layout.sample.empty() && !columns.has_node_lines) return std::nullopt;
  if (columns.kinds == Kinds::kTwo && options.bipartite != false) builder.declare_bipartite();
  if (columns.kinds == Kinds::kOpen) {
    builder.suspect_bipartite(columns.ends(layout));
    // The first rows usually show it, and then the question need not wait for the last.
    if (!options.bipartite &&
        layout.values(columns.source).shared_with(layout.values(columns.target)) > 0)
      throw BadValue(sides_question(columns.ends(layout)));
  }
  builder.add({.direction = columns.direction});
  const std::uint64_t earlier = builder.records();
  const std::uint64_t skipped = EdgeTableReader(layout, columns, builder).read(input);
  const std::uint64_t records = builder.records() - earlier;
  if (layout.sample.empty()) return std::nullopt;

  const std::uint64_t comments = skipped + layout.preamble.size();
  builder.monitor().note(
      fmt::format("{}: {} lines of edges{}; {}; {}", input.label(), records,
                  comments > 0 ? fmt::format(" and {} of comments", comments) : "",
                  layout.describe(), columns.describe(layout)));
  say_what_else_it_may_be(layout, columns, builder);

  if (!layout.header.empty() || builder.options().header ||
      columns.direction != Declared::kNothing) {
    return std::nullopt;
  }
  const Row& first = layout.sample[0];
  if (first.size() <= std::max(columns.source, columns.target)) return std::nullopt;
  const bool counts_edges = records > 2 && parse_count(first[0]) &&
                            parse_count(first[1]) == records - 1 &&
                            parse_count(first[0]) < builder.names().size() + 1 &&
                            builder.mentions(builder.names().find(first[1]), 1) == 1 &&
                            parse_count(first[0]).value_or(0) + 2 >= builder.names().size();
  if (counts_edges) {
    input.fail_at(
        layout.first_line,
        "the line may count the nodes and edges; pass --header to skip it, or --no-header");
  }
  const bool unlike_headings =
      layout.dialect.delimiter == ' ' &&
      !(is_usual_heading(first[columns.source]) && is_usual_heading(first[columns.target]));
  if (unlike_headings || columns.weight || parse_number(first[columns.source]) ||
      parse_number(first[columns.target])) {
    return std::nullopt;
  }
  return DoubtfulRow{first[columns.source], first[columns.target],
                     fmt::format("{}:{}", input.label(), layout.first_line)};
}

}  // namespace warpwalk
