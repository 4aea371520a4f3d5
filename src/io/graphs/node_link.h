// What GraphML and GEXF share: nodes with ids and labels, and edges between the ids.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/files/input.h"
#include "graph/builder.h"

namespace pugi {
class xml_node;
}

namespace warpwalk {

class NodeLinkGraph {
 public:
  /// These two return the node's row. An edge may come before its nodes.
  uint32_t node(std::string_view id);
  uint32_t node(std::string_view id, std::string label);
  void add_edge(std::string_view source, std::string_view target, std::optional<float> weight,
                Declared direction);
  void forget_labels() { labels_.assign(labels_.size(), ""); }

  /// Throws BadValue.
  void add_to(GraphBuilder& builder) &&;

 private:
  struct Link {
    uint32_t source;
    uint32_t target;
    std::optional<float> weight;
    Declared direction;
  };

  NameTable ids_;
  std::vector<std::string> labels_;
  std::vector<Link> links_;
};

/// Nodes are named by their labels if all have one and none is repeated, and else by their ids.
/// Throws BadValue if --name-attribute chose labels that cannot serve.
std::vector<std::string> labels_or_ids(std::vector<std::string> labels,
                                       std::vector<std::string> ids, const GraphBuilder& builder);

/// Parses the input as XML. `read` gets the root, and keeps `current` at the element that it is
/// working on, so that a BadValue from it gets that line.
void read_xml(Input& input,
              const std::function<void(pugi::xml_node root, pugi::xml_node& current)>& read);

/// Without the prefix of its namespace.
std::string_view local_name(pugi::xml_node element);
/// Throws BadValue if the element lacks it.
std::string_view required_attribute(pugi::xml_node element, const char* name);

}  // namespace warpwalk
