#include <algorithm>

#include "io/text/table_layout.h"
#include "warpwalk/transe.h"

namespace warpwalk {

std::vector<TripleQuery> read_queries(const std::string& path) {
  Input input(path);
  constexpr std::array<std::string_view, 2> kHead{"head", "subject"};
  constexpr std::array<std::string_view, 2> kTail{"tail", "object"};
  const TableLayout layout = read_layout(input, {.known = {kHead, kTail}});
  std::vector<TripleQuery> queries;
  for_each_row(input, layout.dialect, [&](RowScanner& rows) {
    if (!layout.holds_data(rows)) return;
    std::vector<std::string> parts(rows.fields().begin(), rows.fields().end());
    std::ranges::replace(parts, std::string("?"), std::string());
    if (parts.size() != 3 || std::ranges::count(parts, "") != 1)
      throw BadValue("a query is head, relation and tail, with ? for one of them");
    queries.push_back({parts[0], parts[1], parts[2]});
  });
  return queries;
}

}  // namespace warpwalk
