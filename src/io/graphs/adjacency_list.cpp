// Each line is a node and then its neighbours, as DeepWalk and NetworkX write it.
#include <fmt/format.h>

#include "io/graphs/formats.h"
#include "io/text/delimiter.h"
#include "io/text/name_batch.h"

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

}  // namespace

void read_adjacency_list(Input& input, GraphBuilder& builder) {
  input.expect_text();
  const ReadOptions& options = builder.options();
  Dialect dialect{.comment_marks = options.comments == false ? "" : "#%"};
  const std::string_view head = input.peek_lines(1 << 18);
  dialect.delimiter = options.delimiter.empty()
                          ? detect_delimiter(head, dialect, extension_of(input.name()))
                          : parse_delimiter(options.delimiter);
  if (dialect.delimiter == '\t' && options.delimiter.empty()) dialect.delimiter = ' ';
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
      for (std::string_view name : rows.fields()) {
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
  builder.monitor().note(fmt::format("{}: {} lines of an adjacency list", input.label(), lines));
}

}  // namespace warpwalk
