// The Graph Modelling Language (Himsolt, 1997): nested lists of keys and values.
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

/// The names of the characters 160 to 255, in order.
constexpr std::string_view kLatinNames =
    " "
    "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg "
    "plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest "
    "Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute "
    "Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc "
    "Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute "
    "ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide "
    "oslash ugrave uacute ucirc uuml yacute thorn yuml ";

/// GML strings use XML's character references, and HTML's names for the rest of ISO 8859-1.
std::string unescape(std::string_view text) {
  if (text.find('&') == std::string_view::npos) return std::string(text);
  constexpr std::size_t kLongestName = 6;
  std::string element = "<a b=\"";
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at + 1, kLongestName + 1);
    const std::size_t length = text[at] == '&' ? rest.find(';') : std::string_view::npos;
    const std::size_t found = length == std::string_view::npos
                                  ? length
                                  : kLatinNames.find(fmt::format(" {} ", rest.substr(0, length)));
    if (found == std::string_view::npos) {
      element += text[at];
    } else {
      element += fmt::format("&#{};", 160 + std::ranges::count(kLatinNames.substr(0, found), ' '));
      at += length + 1;
    }
  }
  pugi::xml_document document;
  document.load_string((element + "\"/>").c_str(), pugi::parse_escapes);
  return document.first_child().first_attribute().value();
}

class GmlReader {
 public:
  GmlReader(std::string_view text, GraphBuilder& builder) : text_(text), builder_(builder) {}

  std::uint64_t line() const { return 1 + std::ranges::count(text_.substr(0, at_), '\n'); }

  void read() {
    int graphs = 0;
    read_list(
        0,
        [&](std::string_view key) {
          if (key != "graph") return false;
          if (++graphs > 1) throw BadValue("the file holds more than one graph");
          read_graph();
          return true;
        },
        [](std::string_view, std::string_view) {});
    if (graphs == 0) throw BadValue("there is no `graph [` in the file");
    add_to_builder();
  }

 private:
  struct Edge {
    std::string_view source;
    std::string_view target;
    std::string_view weight;
    std::size_t weight_rank = kWeightNames.size();
    std::size_t offset = 0;
  };

  /// A bracket, a word, or a string with its quotes. Empty at the end.
  std::string_view next_token() {
    for (;;) {
      at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
      if (at_ == text_.size()) return {};
      if (text_[at_] != '#') break;
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    }
    const std::size_t start = at_;
    std::size_t end = start + 1;
    if (text_[start] == '"') {
      end = text_.find('"', start + 1) + 1;
      if (end == 0) throw BadValue("a quote is opened and never closed");
    } else if (text_[start] != '[' && text_[start] != ']') {
      end = std::min(text_.find_first_of(" \t\r\n[]\"", start), text_.size());
    }
    at_ = end;
    check_stop_at(++tokens_);
    return text_.substr(start, end - start);
  }

  /// Reads up to the list's end. `on_list(key)` returns whether it read the inner list itself.
  void read_list(std::size_t depth, const std::function<bool(std::string_view)>& on_list,
                 const std::function<void(std::string_view, std::string_view)>& on_value) {
    if (depth > kMaxNesting)
      throw BadValue(fmt::format("lists are nested past the limit of {}", kMaxNesting));
    for (;;) {
      const std::string_view key = next_token();
      if (depth == 0 ? key.empty() : key == "]") return;
      std::string_view value = next_token();
      if (value.empty()) throw BadValue("the file is cut short");
      if (key == "[" || key == "]" || key[0] == '"' || value == "]") {
        throw BadValue(fmt::format("expected a key and a value, but found {}", in_quotes(key)));
      }
      if (value != "[") {
        on_value(key, value[0] == '"' ? value.substr(1, value.size() - 2) : value);
      } else if (!on_list || !on_list(key)) {
        read_list(depth + 1, nullptr, [](std::string_view, std::string_view) {});
      }
    }
  }

  void read_graph() {
    read_list(
        1,
        [&](std::string_view key) {
          if (key == "node") read_node();
          if (key == "edge") read_edge();
          return key == "node" || key == "edge";
        },
        [&](std::string_view key, std::string_view value) {
          if (key == "directed")
            direction_ = value == "0" ? Declared::kUndirected : Declared::kDirected;
        });
  }

  void read_node() {
    std::string_view id;
    std::string_view label;
    const std::string& chosen = builder_.options().name_attribute;
    read_list(2, nullptr, [&](std::string_view key, std::string_view value) {
      if (key == "id") id = value;
      if (chosen.empty() ? key == "label" || (key == "name" && label.empty()) : key == chosen)
        label = value;
    });
    if (id.empty()) throw BadValue("a node has no id");
    if (ids_.add(id) != labels_.size())
      throw BadValue(fmt::format("two nodes have the id {}", in_quotes(id)));
    labels_.push_back(unescape(label));
  }

  void read_edge() {
    Edge edge{.offset = at_};
    read_list(2, nullptr, [&](std::string_view key, std::string_view value) {
      if (key == "source") {
        edge.source = value;
      } else if (key == "target") {
        edge.target = value;
      } else if (const auto rank = weight_rank(key, builder_.options());
                 rank && *rank < edge.weight_rank) {
        edge.weight = value;
        edge.weight_rank = *rank;
      }
    });
    best_rank_ = std::min(best_rank_, edge.weight_rank);
    edges_.push_back(edge);
  }

  uint32_t row_of(std::string_view id) const {
    const uint32_t row = ids_.find(id);
    if (row == kNoNode)
      throw BadValue(fmt::format("an edge ends at {}, which is no node's id", in_quotes(id)));
    return row;
  }

  void add_to_builder() {
    std::vector<std::string> ids;
    for (uint32_t row = 0; row < ids_.size(); ++row) ids.emplace_back(ids_.name(row));
    const auto names = labels_or_ids(std::move(labels_), std::move(ids), builder_);
    std::vector<bool> right(names.size());
    for (const Edge& edge : edges_) {
      at_ = edge.offset;
      right[row_of(edge.target)] = true;
    }
    for (std::size_t row = 0; row < names.size(); ++row) builder_.node(names[row], right[row]);
    const bool weighted = builder_.wants_weights() && best_rank_ < kWeightNames.size();
    for (const Edge& edge : edges_) {
      at_ = edge.offset;
      const uint32_t source = builder_.node(names[row_of(edge.source)], false);
      builder_.add_edge(source, builder_.node(names[row_of(edge.target)], true),
                        weighted && edge.weight_rank == best_rank_
                            ? parse_weight_if_any(edge.weight, builder_.options())
                            : std::nullopt,
                        direction_);
    }
  }

  std::string_view text_;
  GraphBuilder& builder_;
  std::size_t at_ = 0;
  std::uint64_t tokens_ = 0;
  Declared direction_ = Declared::kUndirected;
  NameTable ids_;
  std::vector<std::string> labels_;
  std::vector<Edge> edges_;
  std::size_t best_rank_ = kWeightNames.size();
};

}  // namespace

void read_gml(Input& input, GraphBuilder& builder) {
  input.expect_text();
  GmlReader reader(input.peek(std::string_view::npos), builder);
  try {
    reader.read();
  } catch (const BadValue& fault) {
    input.fail_at(reader.line(), fault.what());
  }
  builder.monitor().note(fmt::format("{}: GML", input.label()));
}

}  // namespace warpwalk
