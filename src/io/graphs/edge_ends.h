// Decides which two columns of a table are the ends of its edges, or asks.
#pragma once

#include <array>

#include "io/text/table_layout.h"

namespace warpwalk {

inline constexpr std::array<std::string_view, 27> kSourceNames{
    "source",    "src",      "from",       "node1",  "subject",    "protein1", "fromnodeid",
    "srcnid",    "sourceid", "srcid",      "fromid", "sourcenode", "fromnode", "startid",
    "startnode", "id1",      "numericid1", "nodea",  "gene1",      "head",     "origin",
    "start",     "userid",   "user",       "parent", "vertex1",    "u"};
inline constexpr std::array<std::string_view, 30> kTargetNames{
    "target",     "dst",   "to",      "node2",      "object",      "protein2", "tonodeid", "dstnid",
    "targetid",   "dstid", "toid",    "targetnode", "tonode",      "endid",    "endnode",  "id2",
    "numericid2", "nodeb", "gene2",   "tail",       "destination", "dest",     "tgt",      "end",
    "itemid",     "item",  "movieid", "child",      "vertex2",     "v"};

/// Source and target.
using Ends = std::array<std::size_t, 2>;

/// The columns that the header names as the ends, if it leaves no doubt.
std::optional<Ends> named_ends(const TableLayout& layout);

/// `source` and `target` are what the user chose, or empty. Throws BadValue, with the columns and
/// the likeliest choice, unless the table shows which are the ends.
Ends choose_ends(const TableLayout& layout, const std::string& source, const std::string& target);

}  // namespace warpwalk
