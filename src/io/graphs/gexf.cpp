// GEXF, Gephi's format. Nested nodes are flattened, and times are set aside.
#include <fmt/format.h>

#include <pugixml.hpp>

#include "base/limits.h"
#include "io/graphs/formats.h"
#include "io/graphs/node_link.h"
#include "io/text/weights.h"

namespace warpwalk {
namespace {

Declared direction_named(std::string_view type) {
  return type == "directed" ? Declared::kDirected : Declared::kUndirected;
}

/// The value that a node or an edge has for a declared attribute; null if it has none.
const char* value_of(pugi::xml_node element, const std::string& attribute) {
  const pugi::xml_node values = element.child("attvalues");
  pugi::xml_node value = values.find_child_by_attribute("for", attribute.c_str());
  if (!value) value = values.find_child_by_attribute("id", attribute.c_str());  // Before GEXF 1.1.
  return attribute.empty() || !value ? nullptr : value.attribute("value").value();
}

class GexfReader {
 public:
  GexfReader(GraphBuilder& builder, pugi::xml_node& current)
      : builder_(builder), current_(current) {}

  void read(pugi::xml_node root) && {
    const pugi::xml_node graph = root.child("graph");
    if (local_name(root) != "gexf" || !graph)
      throw BadValue("this XML has no <graph> inside a <gexf>");
    if (graph.next_sibling("graph")) throw BadValue("the file holds more than one graph");
    direction_ = direction_named(graph.attribute("defaultedgetype").value());
    for (const pugi::xml_node group : graph.children("attributes")) find_attributes(group);
    visit(graph, 0);
    current_ = root;
    std::move(graph_).add_to(builder_);
  }

 private:
  void find_attributes(pugi::xml_node group) {
    const ReadOptions& options = builder_.options();
    const bool of_nodes = std::string_view(group.attribute("class").value()) == "node";
    for (const pugi::xml_node attribute : group.children("attribute")) {
      const std::string title = attribute.attribute("title").value();
      if (of_nodes && !title.empty() && to_lower(title) == to_lower(options.name_attribute))
        name_attribute_ = attribute.attribute("id").value();
      if (!of_nodes && weight_rank(title, options) == 0U)
        weight_attribute_ = attribute.attribute("id").value();
    }
  }

  void visit(pugi::xml_node parent, std::size_t depth) {
    if (depth > kMaxNesting)
      throw BadValue(fmt::format("nodes are nested past the limit of {}", kMaxNesting));
    const std::string chosen = to_lower(builder_.options().name_attribute);
    for (const pugi::xml_node group : parent.children()) {
      for (const pugi::xml_node node : group.children("node")) {
        current_ = node;
        const char* name = chosen.empty() || chosen == "label" ? node.attribute("label").value()
                                                               : value_of(node, name_attribute_);
        graph_.node(required_attribute(node, "id"), name != nullptr ? name : "");
        visit(node, depth + 1);
      }
      for (const pugi::xml_node edge : group.children("edge")) add_edge(edge);
    }
  }

  void add_edge(pugi::xml_node edge) {
    current_ = edge;
    const char* text = value_of(edge, weight_attribute_);
    if (text == nullptr && weight_rank("weight", builder_.options()) && edge.attribute("weight"))
      text = edge.attribute("weight").value();
    const pugi::xml_attribute type = edge.attribute("type");
    const std::string_view source = required_attribute(edge, "source");
    graph_.add_edge(source, required_attribute(edge, "target"),
                    text != nullptr && builder_.wants_weights()
                        ? parse_weight_if_any(trim(text), builder_.options())
                        : std::nullopt,
                    type ? direction_named(type.value()) : direction_);
  }

  GraphBuilder& builder_;
  pugi::xml_node& current_;
  NodeLinkGraph graph_;
  Declared direction_ = Declared::kUndirected;
  std::string name_attribute_;
  std::string weight_attribute_;
};

}  // namespace

void read_gexf(Input& input, GraphBuilder& builder) {
  read_xml(input, [&](pugi::xml_node root, pugi::xml_node& current) {
    GexfReader(builder, current).read(root);
  });
  builder.monitor().note(fmt::format("{}: GEXF", input.label()));
}

}  // namespace warpwalk
