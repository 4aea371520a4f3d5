// One feature through the public API, on the CPU, for compare.py to time.
// Usage: library_features FEATURE PATH...
#include <warpwalk/cluster.h>
#include <warpwalk/collection.h>
#include <warpwalk/evaluate.h>
#include <warpwalk/search.h>
#include <warpwalk/train.h>
#include <warpwalk/transe.h>

#include <iostream>

namespace warpwalk {
namespace {

void run(const std::vector<std::string>& words) {
  const std::string& feature = words.at(0);
  const std::string& path = words.at(1);
  DriverOptions cpu;
  cpu.device = "cpu";
  if (feature == "read") {
    read_graph(path);
  } else if (feature == "walk") {
    generate_walks(read_graph(path), {.p = std::stod(words.at(2)), .q = std::stod(words.at(3))},
                   cpu, [](std::span<const std::uint32_t>) {});
  } else if (feature == "train" || feature == "fast") {
    write_vectors(train(read_graph(path), {.fast = feature == "fast"}, cpu).vectors, words.at(2));
  } else if (feature == "transe") {
    const auto epochs = static_cast<std::uint32_t>(std::stoul(words.at(3)));
    write_transe(train_transe(read_triples(path), {.epochs = epochs}, cpu), words.at(2));
  } else if (feature == "graphs") {
    write_vectors(embed_graphs(read_collection(path), {}, cpu).vectors, words.at(2));
  } else if (feature == "evaluate") {
    evaluate_nodes(read_vectors(path), read_labels(words.at(2)));
  } else if (feature == "spectral") {
    cluster_graph(read_graph(path), {.clusters = 10});
  } else if (feature == "neighbors") {
    const Vectors vectors = read_vectors(path);
    neighbors(
        vectors, find_rows(vectors.names(), {}), {.metric = "dot"},
        [](std::uint32_t, std::span<const Match>) {}, cpu);
  } else {
    throw InputError("there is no such feature: " + feature);
  }
}

}  // namespace
}  // namespace warpwalk

int main(int count, char** words) {
  try {
    warpwalk::run({words + 1, words + count});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
