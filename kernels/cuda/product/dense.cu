// Products of a tall block of floats with a small square, or with itself. They stay in fp32,
// because whitening magnifies the rounding of halves.
#include "cuda/product/dense.cuh"

#include "cuda/hardware.cuh"

namespace warpwalk::cuda {
namespace {

constexpr uint32_t kSide = 64;
constexpr uint32_t kStep = 16;
constexpr uint32_t kOwn = 4;
constexpr uint32_t kThreads = (kSide / kOwn) * (kSide / kOwn);

/// result = left times right. The depth is cut into slabs, and each slab has its own result.
struct DenseProduct {
  const float* left;
  bool left_transposed;
  const float* right;
  float* result;
  uint32_t rows;
  uint32_t stride;  ///< Of all three matrices, and the number of the result's columns.
  uint32_t depth;
  uint32_t slab;

  WW_HOST_DEVICE uint32_t tiles_across() const { return divide_up(stride, kSide); }
  WW_HOST_DEVICE uint32_t tiles_per_slab() const { return divide_up(rows, kSide) * tiles_across(); }
};

/// The padding spreads the stores of a left matrix that is not transposed over the banks.
struct alignas(16) Panels {
  float left[kStep][kSide + kOwn];
  float right[kStep][kSide];
};

/// A block makes a square tile of the result, and a thread four by four of its values.
__global__ void __launch_bounds__(kThreads) multiply_tiles(DenseProduct product) {
  auto& panels = shared_memory<Panels>();
  const uint32_t slab = blockIdx.x / product.tiles_per_slab();
  const uint32_t tile = blockIdx.x % product.tiles_per_slab();
  const uint32_t first_row = tile / product.tiles_across() * kSide;
  const uint32_t first_column = tile % product.tiles_across() * kSide;
  const uint32_t own_row = threadIdx.x / (kSide / kOwn) * kOwn;
  const uint32_t own_column = threadIdx.x % (kSide / kOwn) * kOwn;
  const uint32_t end = lesser((slab + 1) * product.slab, product.depth);
  float sums[kOwn][kOwn] = {};
  for (uint32_t start = slab * product.slab; start < end; start += kStep) {
    const auto deep_value = [&](const float* matrix, uint32_t k, uint32_t column) {
      return start + k < end && column < product.stride
                 ? matrix[(start + k) * product.stride + column]
                 : 0;
    };
    for (uint32_t at = threadIdx.x; at < kStep * kSide; at += kThreads) {
      panels.right[at / kSide][at % kSide] =
          deep_value(product.right, at / kSide, first_column + at % kSide);
      if (product.left_transposed) {
        panels.left[at / kSide][at % kSide] =
            deep_value(product.left, at / kSide, first_row + at % kSide);
      } else {
        const uint32_t row = first_row + at / kStep;
        panels.left[at % kStep][at / kStep] =
            row < product.rows ? product.left[row * product.stride + start + at % kStep] : 0;
      }
    }
    __syncthreads();
    const bool inside =
        first_row + own_row < product.rows && first_column + own_column < product.stride;
    for (uint32_t k = 0; k < kStep && inside; ++k) {
      for (uint32_t i = 0; i < kOwn; ++i) {
        for (uint32_t j = 0; j < kOwn; ++j)
          sums[i][j] += panels.left[k][own_row + i] * panels.right[k][own_column + j];
      }
    }
    __syncthreads();
  }
  for (uint32_t i = 0; i < kOwn; ++i) {
    const uint32_t row = first_row + own_row + i;
    if (row >= product.rows || first_column + own_column >= product.stride) continue;
    *reinterpret_cast<float4*>(product.result +
                               (size_t{slab} * product.rows + row) * product.stride + first_column +
                               own_column) = {sums[i][0], sums[i][1], sums[i][2], sums[i][3]};
  }
}

__global__ void add_slabs(const float* slabs, uint32_t count, uint32_t square, double* gram) {
  for_each_item(square, [&](uint64_t at) {
    double sum = gram[at];
    for (uint64_t slab = 0; slab < count; ++slab) sum += slabs[slab * square + at];
    gram[at] = sum;
  });
}

void multiply_async(const DenseProduct& product, const Stream& stream) {
  launch(multiply_tiles,
         {uint64_t{divide_up(product.depth, product.slab)} * product.tiles_per_slab(), kThreads,
          sizeof(Panels)},
         stream, "multiplying matrices", product);
}

}  // namespace

void turn_async(const float* rows, uint32_t count, uint32_t stride, const float* axes,
                float* turned, const Stream& stream) {
  multiply_async({rows, false, axes, turned, count, stride, stride, stride}, stream);
}

void add_gram_async(const float* rows, uint32_t count, uint32_t stride, float* scratch,
                    double* gram, const Stream& stream) {
  multiply_async({rows, true, rows, scratch, stride, stride, count, slab_rows(stride)}, stream);
  launch(add_slabs, Geometry::covering(uint64_t{stride} * stride), stream, "multiplying matrices",
         scratch, divide_up(count, slab_rows(stride)), stride * stride, gram);
}

}  // namespace warpwalk::cuda
