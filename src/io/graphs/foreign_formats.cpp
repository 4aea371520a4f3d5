#include "io/graphs/foreign_formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "io/text/rows.h"

namespace warpwalk {
namespace {

namespace fs = std::filesystem;

/// "# a", then a line for each neighbour of a, with or without a weight.
bool is_lgl(std::string_view head) {
  RowScanner rows(head, {.quotes = false});
  std::set<std::string_view> owners;
  std::set<std::string_view> neighbours;
  while (rows.next()) {
    const auto words = rows.fields();
    const bool is_owner = words[0] == "#" && words.size() == 2;
    if (!is_owner &&
        (owners.empty() || words.size() > 2 || (words.size() == 2 && !parse_number(words[1]))))
      return false;
    (is_owner ? owners : neighbours).insert(words[is_owner ? 1 : 0]);
  }
  return owners.size() > 1 && std::ranges::any_of(owners, [&](std::string_view name) {
           return neighbours.contains(name);
         });
}

/// Empty if the first words are those of no such format.
std::string_view cause_in(std::span<const std::string_view> words) {
  const std::string_view first = words[0];
  if (first == "p" && words.size() == 4 && !parse_number(words[1]) && parse_count(words[2]) &&
      parse_count(words[3]))
    return R"(this is DIMACS; make an edge list of it with awk '$1 == "e" || $1 == "a" { print $2, $3, $4 }')";
  if (first == "dl" &&
      (words.size() == 1 || words[1] == "n" || words[1].find('=') != std::string_view::npos))
    return "this is UCINET's DL; export the network from UCINET or Gephi in Pajek's format";
  if (first == "@prefix" || first == "@base" ||
      (first == "prefix" && words.size() == 3 && words[2].starts_with('<')))
    return "this is Turtle; convert it to N-Triples, which `warpwalk transe` reads";
  if (words.size() > 2 && words.back().ends_with('.') && words[1].starts_with('<'))
    return "this is a file of triples; `warpwalk transe` reads it";
  if (first.starts_with("nodedef>"))
    return "this is GDF; export the network from Gephi as GEXF or GraphML";
  if (first == "{" || first == "[" || first.starts_with("{\"") || first.starts_with("[{") ||
      (words.back().ends_with('{') && (first.ends_with("graph") || first == "strict")))
    return "this looks like JSON or DOT; save the graph as GraphML or an edge list, or pass "
           "--format edgelist";
  return "";
}

/// The lines of a file of the Open Graph Benchmark, as far as two; none if it is not there.
int lines_in(const fs::path& folder, const std::string& name) {
  for (const char* suffix : {"", ".gz"}) {
    std::error_code ignored;
    if (!fs::is_regular_file(folder / (name + suffix), ignored)) continue;
    Input input(folder / (name + suffix));
    return trim(input.peek(64)).find('\n') == std::string_view::npos ? 1 : 2;
  }
  return 0;
}

}  // namespace

void refuse_foreign_text(std::string_view head, const std::string& extension) {
  if (head.starts_with("<!doctype html") || head.starts_with("<html"))
    throw BadValue("this is a web page, not a graph");
  if (extension == "lgl" || is_lgl(head))
    throw BadValue(
        "this is LGL; read it with igraph, and pass the graph to warpwalk in Python or save it as "
        "GraphML");
  RowScanner rows(head, {.quotes = false, .comment_marks = "#%"});
  // DIMACS's comments start with a c.
  while (rows.next() && (rows.marked() || rows.fields()[0] == "c")) {
  }
  if (rows.fields().empty()) return;
  if (const std::string_view cause = cause_in(rows.fields()); !cause.empty())
    throw BadValue(std::string(cause));
}

void refuse_ogb(const std::string& path) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  if (!is_folder && fs::path(without_compression(path)).filename() != "edge.csv") return;
  fs::path folder = is_folder ? fs::path(path) : fs::path(path).parent_path();
  if (is_folder && fs::is_directory(folder / "raw", ignored)) folder /= "raw";
  const int graphs = lines_in(folder, "num-node-list.csv");
  if (graphs > 1) {
    throw InputError(fmt::format(
        "{}: this is OGB's layout for several graphs, which num-node-list.csv tells apart; load "
        "them with the ogb package, and pass their edges to warpwalk.graphs in Python",
        path));
  }
  if (graphs == 1 && is_folder)
    throw InputError(fmt::format("{}: this is a folder in OGB's layout; give its file edge.csv.gz",
                                 folder.string()));
}

}  // namespace warpwalk
