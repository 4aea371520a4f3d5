// Pajek's .net files (Batagelj and Mrvar): numbered vertices, then sections of arcs and edges.
#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "io/graphs/formats.h"
#include "io/graphs/node_link.h"
#include "io/text/rows.h"
#include "io/text/weights.h"

namespace warpwalk {
namespace {

class PajekReader {
 public:
  explicit PajekReader(GraphBuilder& builder) : builder_(builder) {}

  void read_row(std::span<const std::string_view> fields) {
    if (fields[0].starts_with('*')) return start_section(fields);
    // In a network of several relations, a line may open with the number of its own.
    if (section_ != Section::kVertices && fields.size() > 1 && fields[0].ends_with(':'))
      fields = fields.subspan(1);
    switch (section_) {
      case Section::kNone:  // A title.
      case Section::kOther:
        return;
      case Section::kVertices:
        labels_.emplace_back(vertex(fields[0]), fields.size() > 1 ? fields[1] : "");
        return;
      case Section::kPairs:
        if (fields.size() < 2) throw BadValue("the line is cut short");
        // Drawing options, such as "c Blue", may follow with or without a weight.
        return add(
            vertex(fields[0]), vertex(fields[1]),
            fields.size() > 2 && (fields.size() == 3 || parse_number(fields[2])) ? fields[2] : "");
      case Section::kLists:
        for (const std::string_view field : fields.subspan(1))
          add(vertex(fields[0]), vertex(field), "");
        return;
      case Section::kMatrix:
        for (const std::string_view field : fields) add_cell(field);
    }
  }

  void finish() {
    if (section_ == Section::kNone) throw BadValue("there is no *Vertices line");
    end_matrix();
    if (vertices_ > max_declared_nodes(links_.size() + labels_.size())) {
      throw BadValue(
          fmt::format("the header claims {} vertices, far more than the file can use", vertices_));
    }
    std::vector<std::string> ids(vertices_);
    std::vector<std::string> labels(vertices_);
    for (std::uint64_t i = 0; i < vertices_; ++i) ids[i] = fmt::to_string(i + 1);
    for (auto& [index, label] : labels_) labels[index] = std::move(label);
    const auto names = labels_or_ids(std::move(labels), std::move(ids), builder_);
    if (first_mode_ > 0) builder_.declare_bipartite();
    std::vector<uint32_t> nodes;
    for (std::uint64_t i = 0; i < vertices_; ++i) {
      nodes.push_back(builder_.node(names[i], first_mode_ > 0 && i >= first_mode_));
    }
    for (const Link& link : links_) {
      builder_.add_edge(nodes[link.source], nodes[link.target], link.weight, link.direction);
    }
  }

 private:
  enum class Section : std::uint8_t { kNone, kVertices, kPairs, kLists, kMatrix, kOther };

  struct Link {
    uint32_t source;
    uint32_t target;
    std::optional<float> weight;
    Declared direction;
  };

  void start_section(std::span<const std::string_view> fields) {
    end_matrix();
    const std::string word = to_lower(fields[0]);
    if (word == "*network" && section_ == Section::kNone) return;
    if (word == "*partition" || word == "*vector") section_ = Section::kOther;
    if (section_ == Section::kOther && word != "*network") return;
    if (word == "*vertices" && section_ == Section::kNone) return start_vertices(fields);
    if (word == "*vertices" || word == "*network")
      throw BadValue("the file holds more than one network");
    if (section_ == Section::kNone) throw BadValue("expected *Vertices");
    direction_ = word.starts_with("*edges") ? Declared::kUndirected : Declared::kDirected;
    if (word == "*arcs" || word == "*edges") {
      section_ = Section::kPairs;
    } else if (word == "*arcslist" || word == "*edgeslist") {
      section_ = Section::kLists;
    } else if (word == "*matrix") {
      section_ = Section::kMatrix;
      cell_ = 0;
    } else {
      throw BadValue(fmt::format("{} is not a section of a Pajek network", in_quotes(fields[0])));
    }
  }

  void start_vertices(std::span<const std::string_view> fields) {
    vertices_ = fields.size() > 1 ? parse_count(fields[1]).value_or(0) : 0;
    first_mode_ = fields.size() > 2 ? parse_count(fields[2]).value_or(0) : 0;
    if (vertices_ == 0 || vertices_ > kMaxNodes || first_mode_ >= vertices_) {
      throw BadValue(fmt::format("*Vertices needs a count from 1 to {}", kMaxNodes));
    }
    if (builder_.bipartite() && first_mode_ == 0) {
      throw BadValue("--bipartite needs the size of the first side here, as in *Vertices 10 4");
    }
    section_ = Section::kVertices;
  }

  uint32_t vertex(std::string_view field) const {
    const std::uint64_t number = parse_count(field).value_or(0);
    if (number < 1 || number > vertices_) {
      throw BadValue(fmt::format("the vertex {} is not from 1 to {}", in_quotes(field), vertices_));
    }
    return static_cast<uint32_t>(number - 1);
  }

  void add(uint32_t source, uint32_t target, std::string_view weight) {
    if (first_mode_ > 0 && (source < first_mode_) == (target < first_mode_)) {
      throw BadValue("the line joins two vertices of one mode");
    }
    const bool weighted = !weight.empty() && builder_.wants_weights();
    links_.push_back({source, target,
                      weighted ? parse_weight_if_any(weight, builder_.options()) : std::nullopt,
                      direction_});
  }

  std::uint64_t matrix_cells() const {
    return (first_mode_ > 0 ? first_mode_ : vertices_) * (vertices_ - first_mode_);
  }

  void add_cell(std::string_view field) {
    if (cell_ == matrix_cells()) throw BadValue("the matrix has too many values");
    const std::uint64_t columns = vertices_ - first_mode_;
    if (first_mode_ > 0) direction_ = Declared::kUndirected;
    if (parse_number(field) != 0) {
      add(static_cast<uint32_t>(cell_ / columns),
          static_cast<uint32_t>(first_mode_ + cell_ % columns), field);
    }
    ++cell_;
  }

  void end_matrix() const {
    if (section_ == Section::kMatrix && cell_ != matrix_cells())
      throw BadValue("the matrix is cut short");
  }

  GraphBuilder& builder_;
  Section section_ = Section::kNone;
  Declared direction_ = Declared::kUndirected;
  std::uint64_t vertices_ = 0;
  std::uint64_t first_mode_ = 0;
  std::uint64_t cell_ = 0;
  std::vector<std::pair<uint32_t, std::string>> labels_;
  std::vector<Link> links_;
};

}  // namespace

void read_pajek(Input& input, GraphBuilder& builder) {
  input.expect_text();
  PajekReader reader(builder);
  for_each_row(input, {.comment_marks = "%"}, [&](RowScanner& rows) {
    if (!rows.marked()) reader.read_row(rows.fields());
  });
  reader.finish();
  builder.monitor().note(fmt::format("{}: Pajek", input.label()));
}

}  // namespace warpwalk
