#include "io/graphs/node_link.h"

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/abandon.h"

namespace warpwalk {

uint32_t NodeLinkGraph::node(std::string_view id) {
  const uint32_t row = ids_.add(id);
  labels_.resize(ids_.size());
  return row;
}

uint32_t NodeLinkGraph::node(std::string_view id, std::string label) {
  const uint32_t row = node(id);
  labels_[row] = std::move(label);
  return row;
}

void NodeLinkGraph::add_edge(std::string_view source, std::string_view target,
                             std::optional<float> weight, Declared direction) {
  check_stop_at(links_.size());
  links_.push_back({node(source), node(target), weight, direction});
}

void NodeLinkGraph::add_to(GraphBuilder& builder) && {
  std::vector<std::string> ids;
  for (uint32_t row = 0; row < ids_.size(); ++row) ids.emplace_back(ids_.name(row));
  const auto names = labels_or_ids(std::move(labels_), std::move(ids), builder);
  std::vector<bool> right(names.size());
  for (const Link& link : links_) right[link.target] = true;
  std::vector<uint32_t> nodes;
  for (std::size_t row = 0; row < names.size(); ++row)
    nodes.push_back(builder.node(names[row], right[row]));
  for (const Link& link : links_) {
    const bool on_both_sides = builder.bipartite() && right[link.source];
    builder.add_edge(on_both_sides ? builder.node(names[link.source], false) : nodes[link.source],
                     nodes[link.target], link.weight, link.direction);
  }
}

std::vector<std::string> labels_or_ids(std::vector<std::string> labels,
                                       std::vector<std::string> ids, const GraphBuilder& builder) {
  const std::string& chosen = builder.options().name_attribute;
  if (chosen == "id") return ids;
  NameTable seen;
  const auto unfit = std::ranges::find_if(labels, [&](const std::string& label) {
    const uint32_t next = seen.size();
    return label.empty() || label.find_first_of("\r\n") != std::string::npos ||
           seen.add(label) != next;
  });
  if (unfit == labels.end()) return labels;
  if (!chosen.empty()) {
    throw BadValue(fmt::format(
        "--name-attribute {}: the node {} {}", in_quotes(chosen),
        in_quotes(ids[unfit - labels.begin()]),
        unfit->empty() ? "has none" : "has the same as another, or one with a line break"));
  }
  if (!std::ranges::all_of(labels, &std::string::empty))
    builder.monitor().warn(
        "nodes are named by id, because a label is missing, repeated or on two lines");
  return ids;
}

void read_xml(Input& input, const std::function<void(pugi::xml_node, pugi::xml_node&)>& read) {
  input.expect_text();
  const std::string_view text = input.peek(std::string_view::npos);
  const auto line_at = [&](std::ptrdiff_t offset) {
    return 1 + std::ranges::count(text.substr(0, std::max<std::ptrdiff_t>(offset, 0)), '\n');
  };
  struct Tree {
    std::string text;
    pugi::xml_document document;
  };
  const auto tree = std::make_shared<Tree>();
  tree->text = text;
  const pugi::xml_parse_result parsed = abandon_on_stop([tree] {
    return tree->document.load_buffer_inplace(tree->text.data(), tree->text.size(),
                                              pugi::parse_default | pugi::parse_embed_pcdata,
                                              pugi::encoding_utf8);
  });
  if (!parsed)
    input.fail_at(line_at(parsed.offset), fmt::format("broken XML: {}", parsed.description()));
  pugi::xml_node current = tree->document.document_element();
  try {
    read(current, current);
  } catch (const BadValue& fault) {
    input.fail_at(line_at(current.offset_debug()), fault.what());
  }
}

std::string_view local_name(pugi::xml_node element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

std::string_view required_attribute(pugi::xml_node element, const char* name) {
  const pugi::xml_attribute found = element.attribute(name);
  if (!found) throw BadValue(fmt::format("<{}> has no {}", element.name(), name));
  return found.value();
}

}  // namespace warpwalk
