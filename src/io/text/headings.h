// What the heading of a column says about it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpwalk {

/// In lower case, without punctuation, a unit in brackets or a type: "weight" for "Weight (kg)"
/// and for Neo4j's "weight:float".
std::string normalized(std::string_view heading);

/// Whether the two differ only by a pair of roles: gene_a and gene_b, or sender and receiver.
bool are_twins(std::string_view first, std::string_view second);

/// Whether `next` continues the numbering of `heading`, as x1 does that of x0.
bool continues(std::string_view heading, std::string_view next);

/// Whether the two are of one numbering, as x2 and x10 are.
bool differ_by_number(std::string_view first, std::string_view second);

/// Whether it names a property of a row, such as a time, a type or a score, and not a node.
bool names_a_property(std::string_view heading);

/// Whether it says that the column identifies something: node_name, paper_id, userId, gene.
bool names_an_id(std::string_view heading);

/// Whether every word of it is one that headings of nodes are usually made of.
bool is_usual_heading(std::string_view heading);

enum class Kinds : std::uint8_t { kOne, kTwo, kOpen };

/// Whether two columns of nodes hold one kind of thing, as user_id and friend_id do, or two.
Kinds kinds_of(std::string_view first, std::string_view second);

}  // namespace warpwalk
