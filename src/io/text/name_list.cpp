#include "graph/name_table.h"
#include "io/text/headings.h"
#include "io/text/table_layout.h"

namespace warpwalk {

Names read_name_list(const std::string& path) {
  Input input(path);
  NameTable names;
  const std::string extension = extension_of(input.name());
  if (extension == "csv" || extension == "tsv") {
    const std::string_view head = input.peek_lines(1 << 12);
    const bool semicolons = head.find(';') < head.find_first_of(",\r\n");
    TableRequest request{.known = {kNodeNames},
                         .delimiter = extension == "tsv" ? "tab"
                                      : semicolons       ? "semicolon"
                                                         : "comma"};
    const std::string_view top = head.substr(0, head.find_first_of(",;\t\r\n"));
    if (is_usual_heading(top) && names_an_id(top)) request.header = true;
    const TableLayout layout = read_layout(input, request);
    // A data frame's index has no heading.
    const std::size_t first = layout.width == 2 && !layout.header.empty() &&
                                      layout.header[0].empty() && layout.values(0).count_rows()
                                  ? 1
                                  : layout.first_column;
    const std::size_t column = layout.find(kNodeNames).value_or(first);
    for_each_row(input, layout.dialect, [&](RowScanner& rows) {
      if (!layout.holds_data(rows)) return;
      layout.check_width(rows.fields(), column + 1);
      names.add(rows.fields()[column]);
    });
  } else {
    input.expect_text();
    for_each_row(input, {.quotes = false}, [&](RowScanner& rows) {
      if (!rows.text().starts_with("# ")) names.add(trim(rows.text()));
    });
  }
  if (names.size() == 0) input.fail("there is no name in it");
  return std::move(names).take_names();
}

}  // namespace warpwalk
