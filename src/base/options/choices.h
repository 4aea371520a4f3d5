// An option that names one of a few choices is text in the public API, and an enum inside.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpwalk {

/// Each such enum has an overload of `names_like`, which lists its values' names in their order.
template <class Choice>
const char* name_of(Choice choice) {
  return names_like(choice)[static_cast<std::size_t>(choice)];
}

template <class Choice>
std::vector<std::string> choices_of() {
  const auto names = names_like(Choice());
  return {names.begin(), names.end()};
}

template <class Choice>
std::optional<Choice> find_choice(std::string_view name) {
  const auto names = names_like(Choice());
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Choice>(found - names.begin());
}

/// For an option that has been validated.
template <class Choice>
Choice choice_named(std::string_view name) {
  return find_choice<Choice>(name).value();
}

enum class GraphFormat : std::uint8_t {
  kAuto,
  kEdgeList,
  kCsv,
  kTsv,
  kAdjacencyList,
  kMatrixMarket,
  kGraphMl,
  kGml,
  kPajek,
  kNpz,
  kBinary,
  kMatrix,
  kSif,
  kMetis,
  kGexf
};
constexpr auto names_like(GraphFormat) {
  return std::array{"auto",  "edgelist", "csv", "tsv",    "adjlist", "mtx",   "graphml", "gml",
                    "pajek", "npz",      "wwg", "matrix", "sif",     "metis", "gexf"};
}

enum class VectorFormat : std::uint8_t {
  kWord2Vec,
  kWord2VecBinary,
  kNpy,
  kNpz,
  kSafetensors,
  kCsv,
  kProjector,
  kParquet
};
constexpr auto names_like(VectorFormat) {
  return std::array{"word2vec", "word2vec-binary", "npy",    "npz", "safetensors",
                    "csv",      "projector",       "parquet"};
}

enum class Generator : std::uint8_t { kUniform, kCommunities, kPreferential, kRecursive };
constexpr auto names_like(Generator) { return std::array{"er", "sbm", "pa", "rmat"}; }

enum class Precision : std::uint8_t { kSingle, kHalf };
constexpr auto names_like(Precision) { return std::array{"fp32", "fp16"}; }

enum class Aggregate : std::uint8_t { kMean, kMax, kSum };
constexpr auto names_like(Aggregate) { return std::array{"mean", "max", "sum"}; }

enum class LossKind : std::uint8_t { kSelfAdversarial, kMargin };
constexpr auto names_like(LossKind) { return std::array{"self-adversarial", "margin"}; }

enum class GraphMethod : std::uint8_t {
  kSubtrees,
  kAnonymousWalks,
  kAnonymousLearned,
  kVirtualNode,
  kSum,
  kMean
};
constexpr auto names_like(GraphMethod) {
  return std::array{"wl", "anonymous-walks", "anonymous-learned", "virtual-node", "sum", "mean"};
}

enum class Likeness : std::uint8_t { kCosine, kDot };
constexpr auto names_like(Likeness) { return std::array{"cosine", "dot"}; }

}  // namespace warpwalk
