// Matrix Market's coordinate format (Boisvert et al., NIST, 1996).
#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "io/graphs/formats.h"
#include "io/text/rows.h"
#include "io/text/weights.h"

namespace warpwalk {
namespace {

constexpr Dialect kDialect{.quotes = false, .comment_marks = "%"};

struct MatrixHeader {
  bool pattern = false;
  bool symmetric = false;
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  std::uint64_t entries = 0;
};

MatrixHeader read_banner(const std::string& banner, bool wants_weights) {
  const auto says = [&](std::string_view word) { return banner.find(word) != std::string::npos; };
  if (!says("matrixmarket")) throw BadValue("the first line is not a %%MatrixMarket banner");
  if (!says("coordinate"))
    throw BadValue("only the coordinate format is a graph, not a dense array");
  if (wants_weights && (says("complex") || says("skew"))) {
    throw BadValue("a complex or skew-symmetric matrix has no weights; --unweighted ignores them");
  }
  return {.pattern = says("pattern"), .symmetric = says("symmetric") || says("hermitian")};
}

using MatrixSize = std::array<std::uint64_t, 3>;

std::optional<MatrixSize> size_in(std::string_view line) {
  RowScanner words(line, {.quotes = false});
  if (!words.next() || words.fields().size() != 3) return std::nullopt;
  MatrixSize size{};
  for (std::size_t i = 0; i < size.size(); ++i) {
    const auto count = parse_count(words.fields()[i]);
    if (!count) return std::nullopt;
    size[i] = *count;
  }
  return size;
}

MatrixHeader read_header(Input& input, bool wants_weights) {
  std::optional<MatrixSize> commented;
  std::optional<MatrixHeader> header;
  for (std::string_view text; !(text = input.peek_lines(1 << 16)).empty();) {
    RowScanner rows(text, kDialect);
    while (rows.next()) {
      if (!header) header = read_banner(to_lower(rows.text()), wants_weights);
      if (rows.marked()) {
        commented = size_in(rows.text().substr(1));
        continue;
      }
      auto own = size_in(rows.text());
      if (own && commented && (*own)[0] <= (*commented)[0] && (*own)[1] <= (*commented)[1] &&
          own != commented && !header->pattern)
        own.reset();
      // Some collections turn the size into a comment, so that the file passes for an edge list.
      const auto size = own ? own : commented;
      if (!size)
        input.fail_at(input.line() + rows.line(),
                      "expected rows, columns and entries; if the file has only entries, pass "
                      "--format edgelist");
      *header = {header->pattern, header->symmetric, (*size)[0], (*size)[1], (*size)[2]};
      input.skip(own ? rows.offset() : rows.row_offset(), own ? rows.next_line() : rows.line());
      return *header;
    }
    input.skip(rows.offset(), rows.next_line());
  }
  throw BadValue("the file ends before the matrix's size");
}

void check_size(std::uint64_t rows, std::uint64_t columns) {
  if (rows > kMaxNodes || columns > kMaxNodes) {
    throw BadValue(
        fmt::format("a {} by {} matrix is over the limit of {} nodes", rows, columns, kMaxNodes));
  }
}

}  // namespace

void add_matrix(std::uint64_t rows, std::uint64_t columns, std::uint32_t first_name,
                std::vector<EdgeBlock> blocks, GraphBuilder& builder) {
  check_size(rows, columns);
  std::uint64_t entries = 0;
  for (const EdgeBlock& block : blocks) entries += block.size();
  if (std::max(rows, columns) > max_declared_nodes(entries)) {
    throw BadValue(fmt::format("the header claims {} by {} nodes, far more than {} entries can use",
                               rows, columns, entries));
  }
  if (rows != columns) builder.declare_bipartite();
  std::array<std::vector<uint32_t>, 2> nodes;
  for (std::size_t side = 0; side < (builder.bipartite() ? 2 : 1); ++side) {
    for (std::uint64_t i = 0; i < (side == 0 ? rows : columns); ++i) {
      const fmt::format_int name(first_name + i);
      nodes[side].push_back(builder.node({name.data(), name.size()}, side == 1));
    }
  }
  const bool in_place = !builder.bipartite() && builder.records() == 0 &&
                        builder.names().size() == rows && std::ranges::is_sorted(nodes[0]);
  for (EdgeBlock& block : blocks) {
    for (std::size_t i = 0; i < block.ends.size() && !in_place; ++i) {
      block.ends[i] = nodes[builder.bipartite() ? i % 2 : 0][block.ends[i]];
    }
    // Walks on two sides must be able to come back.
    if (builder.bipartite()) block.direction = Declared::kNothing;
    builder.add(std::exchange(block, {}));
  }
}

void read_matrix_market(Input& input, GraphBuilder& builder) {
  input.expect_text();
  const MatrixHeader header = read_header(input, builder.wants_weights());
  check_size(header.rows, header.columns);
  if (header.symmetric && (header.rows != header.columns || builder.bipartite())) {
    throw BadValue("a symmetric matrix must be square, and cannot be --bipartite");
  }
  const bool weighted = !header.pattern && builder.wants_weights();
  std::vector<EdgeBlock> pieces(pieces_for(builder.threads()));
  std::vector<EdgeBlock> blocks;
  std::uint64_t entries = 0;
  const auto parse = [&](unsigned piece, RowScanner& rows) {
    EdgeBlock block{.direction = header.symmetric ? Declared::kSymmetric : Declared::kDirected};
    while (rows.next()) {
      if (rows.marked()) continue;
      const auto fields = rows.fields();
      if (fields.size() < (header.pattern ? 2 : 3)) throw BadValue("the entry is cut short");
      if (fields.size() > (header.pattern ? 2 : 3) && builder.wants_weights()) {
        throw BadValue("the entry has more fields than the banner says; --unweighted ignores them");
      }
      for (std::size_t end = 0; end < 2; ++end) {
        const std::uint64_t size = end == 0 ? header.rows : header.columns;
        const std::uint64_t index = parse_count(fields[end]).value_or(0);
        if (index < 1 || index > size) {
          throw BadValue(
              fmt::format("the index {} is not from 1 to {}", in_quotes(fields[end]), size));
        }
        block.ends.push_back(static_cast<uint32_t>(index - 1));
      }
      if (weighted)
        block.weights.push_back(
            parse_weight_if_any(fields[2], builder.options()).value_or(builder.missing_weight()));
    }
    pieces[piece] = std::move(block);
  };
  scan_rows(input, kDialect, builder.threads(), parse, [&](unsigned piece) {
    entries += pieces[piece].size();
    blocks.push_back(pieces[piece]);
  });
  if (entries != header.entries) {
    throw BadValue(fmt::format("the header claims {} entries, but the file holds {}",
                               header.entries, entries));
  }
  add_matrix(header.rows, header.columns, 1, std::move(blocks), builder);
  builder.monitor().note(fmt::format("{}: {} entries of a {} by {} Matrix Market matrix",
                                     input.label(), entries, header.rows, header.columns));
}

}  // namespace warpwalk
