// Decides which of a table's first rows, if any, names its columns.
#pragma once

#include "io/text/table_layout.h"

namespace warpwalk {

/// `layout.sample` starts at the table's first row. This moves the header out of it, drops any
/// title, and returns how many rows it took. Throws BadValue if a title could be data.
std::size_t take_header(TableLayout& layout, const TableRequest& request);

/// Whether the row is 0, 1, 2 and so on, as pandas heads columns that have no names.
bool numbers_columns(const Row& row);

/// Makes `row` the header, and finds the columns of a data frame's index.
void set_header(TableLayout& layout, Row row);

}  // namespace warpwalk
