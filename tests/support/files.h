#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "warpwalk/graph.h"
#include "warpwalk/vectors.h"

namespace warpwalk::testing {

/// A folder that goes away with the test.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& name) const { return folder_ / name; }
  /// Returns the path.
  std::string write(const std::string& name, std::string_view bytes) const;
  std::vector<std::string> list() const;

 private:
  std::filesystem::path folder_;
};

std::string contents(const std::string& path);

/// The message of the InputError that `work` throws; empty if it throws none.
std::string refusal(const std::function<void()>& work);

Graph graph_from(std::string_view text, const ReadOptions& options = {},
                 const std::string& file = "graph.txt");

/// The whole graph on one line: "a,b,c | a-b:2 b-c:1", with ">" for arcs.
std::string spell(const Graph& graph);

std::vector<std::string> names_of(const Names& names);
std::vector<float> values_of(const Vectors& vectors);

}  // namespace warpwalk::testing

#define EXPECT_REFUSED(statement, words) \
  EXPECT_THAT(warpwalk::testing::refusal([&] { statement; }), ::testing::HasSubstr(words))
