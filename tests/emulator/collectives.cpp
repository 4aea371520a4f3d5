// Warp-wide instructions, from the PTX manual's sections on shfl, vote, ldmatrix and mma.m16n8k16.
#include <bit>

#include "emulator.h"

namespace emulator {
namespace {

template <class T>
T& of(void* const* lanes, int lane) {
  return *static_cast<T*>(lanes[lane]);
}

float half_at(const std::uint32_t* registers, int element) {
  const std::uint32_t bits = (registers[element / 2] >> (element % 2 * 16)) & 0xFFFF;
  const std::uint32_t moved = ((bits & 0x8000) << 16) | ((bits & 0x7FFF) << 13);
  return (bits & 0x7C00) == 0x7C00 ? std::bit_cast<float>(moved | 0x7F800000)
                                   : std::bit_cast<float>(moved) * 0x1p112F;
}

}  // namespace

void combine_shuffle(void* const* lanes) {
  for (int lane = 0; lane < kLanes; ++lane) {
    auto& own = of<Shuffle>(lanes, lane);
    own.result = of<Shuffle>(lanes, own.source % kLanes).value;
  }
}

void combine_ballot(void* const* lanes) {
  std::uint32_t votes = 0;
  for (int lane = 0; lane < kLanes; ++lane) votes |= of<Shuffle>(lanes, lane).value << lane;
  for (int lane = 0; lane < kLanes; ++lane) of<Shuffle>(lanes, lane).result = votes;
}

void combine_matrix_load(void* const* lanes) {
  for (int lane = 0; lane < kLanes; ++lane) {
    auto& own = of<MatrixLoad>(lanes, lane);
    if (own.transposed != of<MatrixLoad>(lanes, 0).transposed) fail("lanes disagree on ldmatrix");
    for (int matrix = 0; matrix < 4; ++matrix) {
      const auto element = [&](int row, int column) -> std::uint32_t {
        return own.transposed ? of<MatrixLoad>(lanes, 8 * matrix + column).row[row]
                              : of<MatrixLoad>(lanes, 8 * matrix + row).row[column];
      };
      own.result[matrix] =
          element(lane / 4, lane % 4 * 2) | (element(lane / 4, lane % 4 * 2 + 1) << 16);
    }
  }
}

void combine_matrix_product(void* const* lanes) {
  float a[16][16];
  float b[16][8];
  for (int lane = 0; lane < kLanes; ++lane) {
    const int group = lane / 4;
    const int member = lane % 4;
    for (int i = 0; i < 8; ++i) {
      const int row = i < 2 || (i >= 4 && i < 6) ? group : group + 8;
      a[row][member * 2 + i % 2 + (i < 4 ? 0 : 8)] = half_at(of<MatrixProduct>(lanes, lane).a, i);
    }
    for (int i = 0; i < 4; ++i) {
      b[member * 2 + i % 2 + (i < 2 ? 0 : 8)][group] = half_at(of<MatrixProduct>(lanes, lane).b, i);
    }
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    for (int i = 0; i < 4; ++i) {
      float& sum = of<MatrixProduct>(lanes, lane).sums[i];
      for (int k = 0; k < 16; ++k)
        sum += a[lane / 4 + (i < 2 ? 0 : 8)][k] * b[k][lane % 4 * 2 + i % 2];
    }
  }
}

}  // namespace emulator
