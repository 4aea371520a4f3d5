#pragma once

#include <nlohmann/json.hpp>

#include "options/field.h"

namespace warpwalk::cli {

using Results = nlohmann::ordered_json;

inline Field json_field(bool& json) { return {"json", &json, "Print JSON in place of a table"}; }

/// Prints an object as JSON, or as aligned text in which a list of objects is a table.
void print_results(const Results& results, bool json);

}  // namespace warpwalk::cli
