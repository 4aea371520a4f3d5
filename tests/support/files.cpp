#include "support/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace warpwalk::testing {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "warpwalk-test-XXXXXX";
  folder_ = mkdtemp(pattern.data());
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::vector<std::string> Scratch::list() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::string contents(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

std::string refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

Graph graph_from(std::string_view text, const ReadOptions& options, const std::string& file) {
  return read_graph(Scratch().write(file, text), options);
}

std::string spell(const Graph& graph) {
  std::string text = fmt::format("{} |", fmt::join(names_of(graph.names), ","));
  for (std::uint32_t node = 0; node < graph.nodes(); ++node) {
    for (std::uint64_t arc = graph.offsets[node]; arc < graph.offsets[node + 1]; ++arc) {
      if (!graph.directed && graph.targets[arc] < node) continue;
      text += fmt::format(" {}{}{}", graph.names[node], graph.directed ? '>' : '-',
                          graph.names[graph.targets[arc]]);
      if (graph.weighted()) text += fmt::format(":{}", graph.weights[arc]);
    }
  }
  return text;
}

std::vector<std::string> names_of(const Names& names) {
  std::vector<std::string> all(names.size());
  for (std::uint32_t row = 0; row < names.size(); ++row) all[row] = names[row];
  return all;
}

std::vector<float> values_of(const Vectors& vectors) {
  const Array<float> values = vectors.values();
  return {values.begin(), values.end()};
}

}  // namespace warpwalk::testing
