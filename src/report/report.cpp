#include "warpwalk/report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "base/files/extensions.h"
#include "base/files/output.h"
#include "graph/name_table.h"
#include "graph/sides.h"
#include "report/layout.h"
#include "report_assets.h"
#include "warpwalk/cluster.h"
#include "warpwalk/options.h"
#include "warpwalk/results.h"
#include "warpwalk/search.h"

namespace warpwalk {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostLinksShown = 30;

/// The rows on the map: a sample of those that are not all zero.
Vectors shown_rows(const Vectors& vectors, const ReportOptions& options, uint32_t& zeros) {
  std::vector<uint32_t> rows;
  for (uint32_t i = 0; i < vectors.rows() && rows.size() < options.max_points; ++i) {
    check_stop_at(i);
    const uint32_t row = permute(i, vectors.rows(), mix_bits(options.seed));
    if (std::ranges::count(vectors.row(row), 0) < vectors.dimensions()) {
      rows.push_back(row);
    } else {
      ++zeros;
    }
  }
  if (rows.empty()) throw InputError("every vector is zero, so there is nothing to show");
  NameTable names;
  for (const uint32_t row : rows) names.add(vectors.names()[row]);
  return {std::move(names).take_names(), vectors.dimensions(),
          Array<float>::adopt(gather(vectors, rows))};
}

void add_map(Json& data, const Vectors& shown, const ReportOptions& options,
             const Monitor& monitor) {
  const std::vector<uint32_t> rows = find_rows(shown.names(), {});
  std::vector<std::vector<uint32_t>> nearest(shown.rows());
  const auto take = [&](uint32_t row, std::span<const Match> matches) {
    for (const Match& match : matches) nearest[row].push_back(match.row);
  };
  neighbors(shown, rows, {kLayoutNeighbors}, take, {.threads = options.threads},
            {.on_progress = monitor.on_progress, .should_stop = monitor.should_stop});
  for (const auto& [x, y] : lay_out(gather(shown, rows), nearest, options.seed, monitor)) {
    data["x"].push_back(std::lround(1000 * x));
    data["y"].push_back(std::lround(1000 * y));
  }
  data["nearest"] = nearest;
  for (const uint32_t row : rows) data["names"].push_back(shown.names()[row]);

  const Clustering clustering = cluster_vectors(
      shown, {std::min(options.clusters, shown.rows()), options.seed, options.threads}, monitor);
  Json groups = Json::array();
  for (uint32_t cluster = 0; cluster <= std::ranges::max(clustering.cluster); ++cluster)
    groups.push_back(fmt::format("Cluster {}", cluster + 1));
  data["colourings"].push_back(
      {{"name", "cluster"}, {"groups", groups}, {"of", clustering.cluster}});
}

void add_labels(Json& data, const Vectors& vectors, const Names& shown, const Labels& labels,
                const ReportOptions& options, const Monitor& monitor) {
  data["scores"] = Json::parse(to_json(evaluate_nodes(
      vectors, labels, {.seed = options.seed, .threads = options.threads}, monitor)));
  const std::vector<uint32_t> point_of = match_names(labels.names, shown);
  std::vector<std::vector<uint32_t>> labels_of(shown.size());
  for (const auto& [name, label] : labels.pairs) {
    if (point_of[name] != kNoNode) labels_of[point_of[name]].push_back(label);
  }
  // A point takes the colour of its first label.
  std::vector<int64_t> first_of;
  for (const std::vector<uint32_t>& own : labels_of)
    first_of.push_back(own.empty() ? -1 : int64_t{own[0]});
  Json groups = Json::array();
  for (uint32_t label = 0; label < labels.classes.size(); ++label)
    groups.push_back(labels.classes[label]);
  data["colourings"].insert(
      data["colourings"].begin(),
      Json{{"name", "label"}, {"groups", groups}, {"of", first_of}, {"all", labels_of}});
}

void add_graph(Json& data, const Names& all, const Names& shown, Graph graph) {
  graph.names = names_after(graph, all, {});
  if (std::ranges::count(match_names(graph.names, all), kNoNode) == graph.nodes())
    throw InputError(
        "no node of the graph has a vector; read it with the options that trained them");
  data["graph"] = Json::parse(to_json(graph));
  std::map<size_t, uint32_t> degrees;
  for (uint32_t node = 0; node < graph.nodes(); ++node) ++degrees[graph.neighbors(node).size()];
  data["degrees"] = degrees;
  const std::vector<uint32_t> point_of = match_names(graph.names, shown);
  for (const uint32_t node : match_names(shown, graph.names)) {
    std::vector<uint32_t> linked;
    for (const uint32_t target :
         node == kNoNode ? std::span<const uint32_t>() : graph.neighbors(node)) {
      if (point_of[target] != kNoNode && linked.size() < kMostLinksShown)
        linked.push_back(point_of[target]);
    }
    data["links"].push_back(linked);
    data["degree"].push_back(node == kNoNode ? 0 : graph.neighbors(node).size());
  }
}

/// With no "<" left in it, no name can end the script element that holds it.
std::string inert(const Json& data) {
  std::string text;
  for (const char c : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

void check_report_output(const std::string& path) {
  check_extension(path, {"html", "htm"}, "the report is written as .html");
  Output::check(path);
}

void write_report(const Vectors& vectors, const std::string& path, const ReportExtras& extras,
                  const ReportOptions& options, const Monitor& monitor) {
  validate(options);
  check_report_output(path);
  const Phase phase({.should_stop = monitor.should_stop}, "reporting");
  Output output(path);
  Json data{
      {"title", options.title}, {"rows", vectors.rows()}, {"dimensions", vectors.dimensions()}};
  if (!extras.stats.empty()) data["run"] = Json::parse(extras.stats, nullptr, false);
  if (!extras.stats.empty() && !data["run"].contains("settings"))
    throw InputError("--stats is not a file that `train --stats` wrote");
  uint32_t zeros = 0;
  const Vectors shown = shown_rows(vectors, options, zeros);
  data["sampled"] = shown.rows() + zeros < vectors.rows();
  data["zeros"] = zeros;
  add_map(data, shown, options, monitor);
  if (extras.labels != nullptr)
    add_labels(data, vectors, shown.names(), *extras.labels, options, monitor);
  if (extras.graph != nullptr) add_graph(data, vectors.names(), shown.names(), *extras.graph);
  output.write(fmt::format(
      "{}<script id=\"data\" "
      "type=\"application/json\">{}</script>\n<script>{}</script>\n<script>{}</script>\n",
      kReportPage, inert(data), kPlottingLibrary, kReportScript));
  output.commit();
}

}  // namespace warpwalk
