#include "io/graphs/detect_format.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/graphs/foreign_formats.h"
#include "io/graphs/formats.h"
#include "io/tensors/numpy.h"
#include "io/tensors/safetensors.h"
#include "io/text/rows.h"

namespace warpwalk {
namespace {

using enum GraphFormat;

constexpr std::size_t kInspectedBytes = 1 << 14;

std::string start_of(Input& input) {
  std::string_view head = input.peek(kInspectedBytes).substr(0, kInspectedBytes);
  if (head.starts_with("\xEF\xBB\xBF")) head.remove_prefix(3);
  return to_lower(trim(head));
}

std::optional<GraphFormat> by_first_words(std::string_view start) {
  constexpr int kMostTitleLines = 10;
  if (start.starts_with("%%matrixmarket") || start.starts_with("%matrixmarket"))
    return kMatrixMarket;
  for (const char* opening : {"<?xml", "<graph", "<gexf", "<!--"}) {
    if (start.starts_with(opening))
      return start.find("<gexf") == std::string_view::npos ? kGraphMl : kGexf;
  }
  RowScanner rows(start, {.quotes = false, .comment_marks = "#%"});
  bool at_top = true;
  for (int lines = 0; lines < kMostTitleLines && rows.next(); lines += rows.marked() ? 0 : 1) {
    if (rows.marked()) continue;
    const auto words = rows.fields();
    if (words[0] == "*vertices" || (at_top && words[0] == "*network")) return kPajek;
    const bool opens_list =
        words[0].starts_with("graph[") ||
        (words[0] == "graph" && (words.size() == 1 || words[1].starts_with('[')));
    if (at_top && opens_list) return kGml;
    at_top = at_top && (words[0] == "creator" || words[0] == "version");
  }
  return std::nullopt;
}

/// No adjacency list names one node in two lines and one neighbour twice in a line.
bool is_matrix_of_links(std::string_view head) {
  RowScanner rows(head.substr(0, head.find_last_of('\n') + 1), {});
  std::size_t width = 0;
  std::size_t count = 0;
  bool repeats = false;
  for (; rows.next(); ++count) {
    if (width > 0 && rows.fields().size() != width) return false;
    width = rows.fields().size();
    repeats |= std::ranges::count(rows.fields(), 0.0, parse_number) > 1;
  }
  return repeats && width > 2 && count <= width;
}

}  // namespace

GraphFormat detect_format(Input& input) {
  const std::string extension = extension_of(input.name());
  if (looks_like_safetensors(input.peek(16))) return kBinary;
  if (input.peek(4).starts_with(kZipMagic)) return kNpz;
  input.refuse_foreign();
  if (extension == "wwg") return kBinary;
  const std::string start = start_of(input);
  if (const auto format = by_first_words(start)) return *format;
  refuse_foreign_text(start, extension);
  if (extension == "adjlist" || extension == "adj" || start.find("\n# gmt ") < kInspectedBytes)
    return kAdjacencyList;
  if (looks_like_metis(input)) return kMetis;
  for (const GraphFormat format : {kMatrixMarket, kGml, kGraphMl, kGexf, kSif, kMetis}) {
    if (extension == name_of(format)) return format;
  }
  if (extension == "dimacs" || extension == "gr" || extension == "gdf")
    throw BadValue(fmt::format("the .{} format is not read; pass --format edgelist if this is one",
                               extension));
  return kEdgeList;
}

GraphFormat kind_of_adjacency_list(Input& input) {
  const std::string start = start_of(input);
  if (start.starts_with("p ") || start.starts_with("c ")) refuse_foreign_text(start, "");
  if (looks_like_metis(input)) return kMetis;
  return is_matrix_of_links(input.peek_lines(kInspectedBytes)) ? kMatrix : kAdjacencyList;
}

}  // namespace warpwalk
