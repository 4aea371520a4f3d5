// GraphML (Brandes et al., 2001). Nested graphs are flattened.
#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/limits.h"
#include "io/graphs/formats.h"
#include "io/graphs/node_link.h"
#include "io/text/rows.h"
#include "io/text/weights.h"

namespace warpwalk {
namespace {

/// As igraph, yEd and Boost number their nodes: n0, n1, and n1::n0 inside n1.
bool is_generated(std::string_view id) {
  return id.size() > 1 && id[0] == 'n' && id.back() != 'n' &&
         id.find_first_not_of("n:0123456789") == std::string_view::npos;
}

class GraphmlReader {
 public:
  GraphmlReader(GraphBuilder& builder, pugi::xml_node& current)
      : builder_(builder), current_(current) {}

  const std::string& weight_name() const { return weight_name_; }

  void read(pugi::xml_node root) {
    if (local_name(root) == "graph")
      throw BadValue("this is XGMML; export the network from Cytoscape as GraphML or SIF");
    if (local_name(root) != "graphml") {
      throw BadValue(fmt::format("this XML is {}, not GraphML or GEXF", in_quotes(root.name())));
    }
    choose_name_key(root);
    if (builder_.wants_weights()) choose_weight_keys(root);
    int graphs = 0;
    for (const pugi::xml_node child : root.children()) {
      if (local_name(child) != "graph") continue;
      current_ = child;
      if (++graphs > 1) throw BadValue("the file holds more than one graph");
      visit(child, Declared::kNothing, 0);
    }
    // Ids that someone chose are the names, whatever else the nodes are called.
    if (!ids_are_generated_ && !from_cytoscape_ && builder_.options().name_attribute.empty())
      graph_.forget_labels();
    current_ = root;
    std::move(graph_).add_to(builder_);
  }

 private:
  void choose_name_key(pugi::xml_node root) {
    const std::string chosen = to_lower(builder_.options().name_attribute);
    const std::vector<std::string> wanted =
        chosen.empty() ? std::vector<std::string>{"name", "label", "nodegraphics"}
                       : std::vector{chosen};
    for (const std::string& name : wanted) {
      for (const pugi::xml_node key : root.children()) {
        const std::string_view domain = key.attribute("for").as_string("all");
        if (local_name(key) != "key" || (domain != "node" && domain != "all")) continue;
        const std::string own = to_lower(
            key.attribute("attr.name")
                .as_string(key.attribute("yfiles.type").as_string(key.attribute("id").value())));
        from_cytoscape_ |= own == "suid";
        if (own == name) name_keys_.emplace_back(key.attribute("id").value());
      }
      if (!name_keys_.empty()) return;
    }
  }

  void add_node(pugi::xml_node node) {
    const std::string_view id = attribute(node, "id");
    ids_are_generated_ = ids_are_generated_ && is_generated(id);
    std::string_view label;
    for (const pugi::xml_node data : node.children()) {
      if (std::ranges::count(name_keys_, data.attribute("key").value()) == 0) continue;
      // yEd keeps the label inside its description of the node's shape.
      const pugi::xml_node drawn =
          data.find_node([](pugi::xml_node inner) { return local_name(inner) == "NodeLabel"; });
      label = trim((drawn ? drawn : data).text().get());
    }
    graph_.node(id, std::string(label));
  }

  /// NetworkX gives one attribute a key for each type of value.
  void choose_weight_keys(pugi::xml_node root) {
    std::size_t best = kWeightNames.size();
    for (const pugi::xml_node key : root.children()) {
      const std::string_view domain = key.attribute("for").as_string("all");
      if (local_name(key) != "key" || (domain != "edge" && domain != "all")) continue;
      const char* name = key.attribute("attr.name").as_string(key.attribute("id").value());
      const auto rank = weight_rank(name, builder_.options());
      if (!rank || *rank > best) continue;
      if (*rank < best) {
        weight_keys_.clear();
        default_weight_.reset();
      }
      best = *rank;
      current_ = key;
      weight_name_ = name;
      weight_keys_.emplace_back(key.attribute("id").value());
      for (const pugi::xml_node child : key.children()) {
        if (local_name(child) == "default")
          default_weight_ = parse_weight(trim(child.text().get()));
      }
    }
  }

  std::string_view attribute(pugi::xml_node element, const char* name) {
    current_ = element;
    return required_attribute(element, name);
  }

  void visit(pugi::xml_node graph, Declared direction, std::size_t depth) {
    current_ = graph;
    if (depth > kMaxNesting) {
      throw BadValue(fmt::format("graphs are nested past the limit of {}", kMaxNesting));
    }
    if (const pugi::xml_attribute given = graph.attribute("edgedefault")) {
      direction =
          to_lower(given.value()) == "directed" ? Declared::kDirected : Declared::kUndirected;
    }
    for (const pugi::xml_node child : graph.children()) {
      const std::string_view kind = local_name(child);
      if (kind == "node") {
        add_node(child);
      } else if (kind == "edge") {
        add_edge(child, direction);
      } else if (kind == "hyperedge") {
        current_ = child;
        throw BadValue("a hyperedge is not an edge between two nodes");
      }
      for (const pugi::xml_node inner : child.children()) {
        if (local_name(inner) == "graph") visit(inner, direction, depth + 1);
      }
    }
  }

  void add_edge(pugi::xml_node edge, Declared direction) {
    const std::string_view source = attribute(edge, "source");
    const std::string_view target = attribute(edge, "target");
    if (const pugi::xml_attribute given = edge.attribute("directed")) {
      direction = given.as_bool() ? Declared::kDirected : Declared::kUndirected;
    }
    std::optional<float> weight = default_weight_;
    for (const pugi::xml_node data : edge.children()) {
      if (std::ranges::count(weight_keys_, data.attribute("key").value()) > 0) {
        weight = parse_weight_if_any(trim(data.text().get()), builder_.options());
      }
    }
    graph_.add_edge(source, target, weight, direction);
  }

  GraphBuilder& builder_;
  pugi::xml_node& current_;
  NodeLinkGraph graph_;
  std::vector<std::string> name_keys_;
  bool ids_are_generated_ = true;
  bool from_cytoscape_ = false;
  std::vector<std::string> weight_keys_;
  std::string weight_name_;
  std::optional<float> default_weight_;
};

}  // namespace

void read_graphml(Input& input, GraphBuilder& builder) {
  read_xml(input, [&](pugi::xml_node root, pugi::xml_node& current) {
    GraphmlReader reader(builder, current);
    reader.read(root);
    builder.monitor().note(fmt::format(
        "{}: GraphML{}", input.label(),
        reader.weight_name().empty() ? "" : "; weight " + in_quotes(reader.weight_name())));
  });
}

}  // namespace warpwalk
