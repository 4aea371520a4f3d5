#include "graph/lookup.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/apostrophe.h"
#include "base/bad_value.h"
#include "base/text.h"

namespace warpwalk {
namespace {

/// Long names, such as IRIs, differ at their ends.
std::string comparable(std::string_view name) {
  std::string end(name.substr(name.size() - std::min(name.size(), kComparedBytes)));
  for (char& c : end) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return end;
}

}  // namespace

uint32_t Lookup::find(std::string_view name) const {
  const uint32_t found = table_.find(name);
  // A column that was cut out of a table of results no longer has the header that would tell.
  return found != kNoNode ? found : table_.find(without_apostrophe(name));
}

uint32_t Lookup::row(std::string_view name, std::string_view side) const {
  uint32_t found = side.empty() ? kNoNode : table_.find(std::string(side).append(name));
  if (found == kNoNode) found = find(name);
  if (found != kNoNode) return found;
  const std::string wanted = comparable(name);
  std::array<std::pair<size_t, uint32_t>, 3> closest;
  closest.fill({kComparedBytes + 1, kNoNode});
  for (uint32_t id = 0; id < table_.size(); ++id) {
    const std::string other = comparable(table_.name(id));
    const size_t distance = wanted.size() > 2 && other.ends_with(wanted)
                                ? 1
                                : edit_distance(wanted, other, closest.back().first);
    if (distance >= closest.back().first) continue;
    closest.back() = {distance, id};
    std::ranges::sort(closest);
  }
  std::vector<std::string> shown;
  for (const auto& [distance, id] : closest) {
    if (id != kNoNode) shown.push_back(in_quotes(table_.name(id)));
  }
  throw BadValue(fmt::format("there is no {} {}; the closest are {}", what_, in_quotes(name),
                             fmt::join(shown, ", ")));
}

}  // namespace warpwalk
