// A reader may refuse its input with InputError. Anything else is a fault.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "io/vectors/vector_formats.h"
#include "warpwalk/evaluate.h"
#include "warpwalk/transe.h"

/// The first byte picks the reader, and the rest is the file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string path =
      std::filesystem::temp_directory_path() / ("warpwalk-fuzz-" + std::to_string(getpid()));
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(data + 1), static_cast<std::streamsize>(size - 1));
  try {
    if (data[0] == 'v') {
      warpwalk::read_vector_file(path, 1);
    } else if (data[0] == 't') {
      warpwalk::read_triples(path, {}, 1);
    } else if (data[0] == 'l') {
      warpwalk::read_labels(path);
    } else if (data[0] == 'n') {
      warpwalk::read_graph(path, {.count_repeats = true, .node_types = path}, 1);
    } else {
      const char* format = data[0] == 'a'   ? "adjlist"
                           : data[0] == 's' ? "sif"
                           : data[0] == 'm' ? "matrix"
                                            : "auto";
      const auto bipartite = data[0] == 'b' ? std::optional(true) : std::nullopt;
      warpwalk::describe(warpwalk::read_graph(path, {.format = format, .bipartite = bipartite}, 1));
    }
  } catch (const warpwalk::InputError&) {
    // Refusals still count as right.
  }
  std::filesystem::remove(path);
  return 0;
}
