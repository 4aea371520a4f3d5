// Each line is a node and then its neighbours, as DeepWalk and NetworkX write it. In Cytoscape's
// SIF, the kind of interaction stands between them.
#include <fmt/format.h>

#include "io/graphs/formats.h"
#include "io/text/delimiter.h"
#include "io/text/name_batch.h"
#include "io/text/table_layout.h"

namespace warpwalk {
namespace {

bool is_comment(const RowScanner& rows, const ReadOptions& options) {
  if (!rows.marked()) return false;
  const std::string_view text = rows.text();
  if (options.comments == true || text.size() < 2 || text[1] == ' ' || text[1] == text[0])
    return true;
  throw BadValue(fmt::format("{} could be a comment or data; pass --comments or --no-comments",
                             in_quotes(text)));
}

/// Tabs alone split a list whose names hold spaces. "a<tab>b c" is a node and two neighbours.
bool has_spaced_names(std::string_view head, Dialect dialect) {
  dialect.delimiter = '\t';
  RowScanner rows(head, dialect, false);
  while (rows.next()) {
    const auto fields = rows.fields();
    for (std::size_t i = 0; i < fields.size() && fields.size() > 1; ++i) {
      const bool spaced = fields[i].find(' ') != std::string_view::npos &&
                          fields[i].find_first_not_of("0123456789 ") != std::string_view::npos;
      if (spaced && (i == 0 || fields.size() > 2)) return true;
    }
  }
  return false;
}

char delimiter_of(Input& input, Dialect dialect, const ReadOptions& options, bool is_sif) {
  if (!options.delimiter.empty()) return parse_delimiter(options.delimiter);
  const std::string_view head = input.peek_lines(1 << 18);
  if (is_sif) return head.find('\t') == std::string_view::npos ? ' ' : '\t';
  if (has_spaced_names(head, dialect)) return '\t';
  const char found = detect_delimiter(head, dialect, extension_of(input.name()));
  return found == '\t' ? ' ' : found;
}

void read_lists(Input& input, GraphBuilder& builder, bool is_sif) {
  input.expect_text();
  const ReadOptions& options = builder.options();
  Dialect dialect{.comment_marks = options.comments == false ? "" : "#%"};
  dialect.delimiter = delimiter_of(input, dialect, options, is_sif);
  const std::string_view head = input.peek_lines(1 << 18);
  // NetworkX opens with "#" and the command that ran, and then the time.
  RowScanner top(head, dialect);
  const auto is_networkx_stamp = [](RowScanner rest) {
    return rest.next() && rest.text().starts_with("# GMT");
  };
  if (top.next() && top.marked() && is_networkx_stamp(top))
    input.skip(top.offset(), top.next_line());

  struct alignas(64) Piece {
    NameBatch names;
    std::vector<std::size_t> sizes;
  };
  std::vector<Piece> pieces(pieces_for(builder.threads()));
  std::uint64_t lines = 0;
  const auto parse = [&](unsigned index, RowScanner& rows) {
    Piece& piece = pieces[index];
    piece.names.start(builder.names());
    piece.sizes.clear();
    while (rows.next()) {
      if (is_comment(rows, options)) continue;
      std::size_t size = 0;
      const auto fields = rows.fields();
      if (is_sif && filled_width(fields, '\t') == 2)
        throw BadValue(
            "a line of SIF is a node, a kind of interaction and its targets; for pairs, pass "
            "--format edgelist");
      if (fields.size() > 1 && fields[1].starts_with('{') && fields.back().ends_with('}'))
        throw BadValue(
            "this is NetworkX's multiline adjacency list; save the graph with write_edgelist or "
            "write_graphml");
      for (std::size_t i = 0; i < fields.size(); i += is_sif && i == 0 ? 2 : 1) {
        std::string_view name = fields[i];
        if (size > 0 && name == "#") break;
        // "1: 2 3" is as common as "1 2 3".
        if (size == 0 && name.ends_with(':')) name.remove_suffix(1);
        if (size > 0 && (name.empty() || (size == 1 && name == ":"))) continue;
        piece.names.push(builder.key(name, size++ > 0), rows.line());
      }
      piece.sizes.push_back(size);
    }
    piece.names.look_up();
  };
  const auto commit = [&](unsigned index) {
    Piece& piece = pieces[index];
    const uint32_t* ids =
        piece.names.commit([&](const NameTable::Key& key) { return builder.node(key); }).data();
    EdgeBlock block;
    for (const std::size_t size : piece.sizes) {
      for (std::size_t i = 1; i < size; ++i) block.ends.insert(block.ends.end(), {ids[0], ids[i]});
      ids += size;
    }
    lines += piece.sizes.size();
    builder.add(block);
  };
  scan_rows(input, dialect, builder.threads(), parse, commit);
  builder.monitor().note(fmt::format("{}: {} lines of {}", input.label(), lines,
                                     is_sif ? "SIF" : "an adjacency list"));
}

}  // namespace

void read_adjacency_list(Input& input, GraphBuilder& builder) { read_lists(input, builder, false); }

void read_sif(Input& input, GraphBuilder& builder) { read_lists(input, builder, true); }

}  // namespace warpwalk
