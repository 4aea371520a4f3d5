// Decides which columns of a table are the head, the relation and the tail, or asks.
#pragma once

#include "io/text/table_layout.h"
#include "warpwalk/transe.h"

namespace warpwalk {

TableRequest triple_table_request(const TripleReadOptions& options);

/// Head, relation and tail. Throws BadValue, with the likeliest choice, if the table leaves doubt.
std::array<std::size_t, 3> choose_triple_columns(const TableLayout& layout,
                                                 const TripleReadOptions& options);

}  // namespace warpwalk
