#include "train/self_check.h"

#include <fmt/format.h>

#include <cmath>

#include "cpu/backend.h"
#include "warpwalk/error.h"

namespace warpwalk {
namespace {

constexpr uint32_t kNodes = 150;
constexpr uint32_t kDimensions = 100;
constexpr float kRate = 0.1F;

std::vector<float> train_one_tile(Backend& backend, bool half) {
  std::vector<Token> walk;
  for (uint32_t depth = 0; depth < kTilePositions; ++depth) {
    walk.push_back({static_cast<uint32_t>(mix_bits(depth) % kNodes), depth});
  }
  std::vector<AliasSlot> noise;
  for (uint32_t node = 0; node < kNodes; ++node) noise.push_back({0, node});
  // A GPU overwrites the rows of rare nodes, and adds to the others.
  std::vector<uint64_t> visits(kNodes);
  for (uint32_t node = 0; node < kNodes; node += 2) visits[node] = 1000;
  const std::vector<float> offsets(kNodes, 1);
  const auto inputs = backend.make_table(kNodes, kDimensions, {1, 0.5F, 0.1F, half});
  const auto contexts = backend.make_table(kNodes, kDimensions, {2, 0.5F, 0.1F, half});
  const auto engine =
      backend.make_skipgram({inputs->view(), contexts->view(), noise.data(), offsets.data(),
                             Tiling::of(10, kTilePositions, true), 3, 5, 0.01F, kNodes},
                            {}, {.visits = visits});
  engine->train_tokens(walk, 0, {kRate, kRate});
  engine->finish();
  std::vector<float> values(size_t{2} * kNodes * kDimensions);
  inputs->read_rows(0, std::span(values).first(values.size() / 2));
  contexts->read_rows(0, std::span(values).last(values.size() / 2));
  return values;
}

void compare(Backend& backend, bool half) {
  const std::vector<float> expected = train_one_tile(*cpu::make_backend(1), half);
  const std::vector<float> found = train_one_tile(backend, half);
  for (size_t i = 0; i < found.size(); ++i) {
    if (std::abs(found[i] - expected[i]) < kRate / 10) continue;
    throw Error(
        fmt::format("{} failed its self-check: value {} is {}, and {} on the CPU; use --device "
                    "cpu, and report this",
                    backend.name(), i, found[i], expected[i]));
  }
}

}  // namespace

void check_against_cpu(Backend& backend) {
  for (const bool half : {false, true}) compare(backend, half);
}

}  // namespace warpwalk
