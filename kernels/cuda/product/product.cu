// The product engine. It takes a block of rows at a time through one kernel for each step. A thread
// sums four values of one row, so a warp reads each row of 128 floats in one piece.
#include <mutex>

#include "base/phase.h"
#include "cuda/engines.cuh"
#include "cuda/hardware.cuh"
#include "cuda/product/dense.cuh"
#include "cuda/product/spilling.cuh"

namespace warpwalk::cuda {
namespace {

constexpr const char* kDoing = "multiplying by a sparse matrix";
constexpr uint64_t kLeastBlockBytes = 2 << 20;

struct QuadSum {
  uint32_t quad;
  float4 sum{};

  __device__ void operator()(const Term& term) {
    const float4 values = term.half ? floats_at(reinterpret_cast<const uint2*>(term.row)[quad])
                                    : reinterpret_cast<const float4*>(term.row)[quad];
    sum = {sum.x + term.weight * values.x, sum.y + term.weight * values.y,
           sum.z + term.weight * values.z, sum.w + term.weight * values.w};
  }

  __device__ static float4 floats_at(uint2 halves) {
    const float2 low = __half22float2(reinterpret_cast<const __half2&>(halves.x));
    const float2 high = __half22float2(reinterpret_cast<const __half2&>(halves.y));
    return {low.x, low.y, high.x, high.y};
  }
};

/// A warp takes a row of the factor.
__global__ void find_factor_scales(const __grid_constant__ ProductPlan plan, float* scales) {
  for_each_item(uint64_t{plan.factor.table.rows} * kWarp, [&](uint64_t item) {
    const auto row = static_cast<uint32_t>(item / kWarp);
    float squares = 0;
    for (uint32_t quad = item % kWarp; quad < plan.stride() / 4; quad += kWarp) {
      QuadSum values{quad};
      plan.visit_factor_row(row, 1, values);
      const float4 own = values.sum;
      squares += own.x * own.x + own.y * own.y + own.z * own.z + own.w * own.w;
    }
    squares = sum_over_lanes(squares);
    if (item % kWarp == 0) scales[row] = to_unit_length(squares);
  });
}

__global__ void sum_pieces(const __grid_constant__ ProductPlan plan, uint32_t part) {
  const uint32_t quads = plan.stride() / 4;
  for_each_item(plan.pieces(part) * quads, [&](uint64_t item) {
    QuadSum terms{static_cast<uint32_t>(item % quads)};
    plan.visit_piece(part, item / quads, terms);
    reinterpret_cast<float4*>(plan.piece_sums[part])[item] = terms.sum;
  });
}

__global__ void sum_rows(const __grid_constant__ ProductPlan plan, uint32_t first, uint32_t count,
                         float* rows) {
  const uint32_t quads = plan.stride() / 4;
  for_each_item(uint64_t{count} * quads, [&](uint64_t item) {
    QuadSum terms{static_cast<uint32_t>(item) % quads};
    plan.visit_row(first + static_cast<uint32_t>(item) / quads, terms);
    reinterpret_cast<float4*>(rows)[item] = terms.sum;
  });
}

/// A warp scales a row, and stores it if the table has values.
__global__ void finish_rows(float* rows, uint32_t count, uint32_t stride, float length,
                            TableView table, uint32_t first) {
  for_each_item(uint64_t{count} * kWarp, [&](uint64_t item) {
    const auto row = static_cast<uint32_t>(item / kWarp);
    float* values = rows + uint64_t{row} * stride;
    const float scale =
        to_length(length, squares_over_lanes(stride, [&](uint32_t at) { return values[at]; }));
    for (uint32_t at = item % kWarp; at < stride; at += kWarp) {
      values[at] *= scale;
      if (table.values == nullptr) continue;
      if (table.half) {
        table.row<Half>(first + row)[at] = to_half(values[at]);
      } else {
        table.row(first + row)[at] = values[at];
      }
    }
  });
}

/// Whole slabs, so that the order of a Gram matrix's sum does not depend on the room. Tiny blocks
/// would cost more in launches than large ones in host memory cost on the bus.
uint32_t rows_per_block(uint32_t rows, uint32_t stride, uint64_t room) {
  const uint64_t slab = slab_rows(stride);
  const uint64_t bytes = std::clamp(room / 2, kLeastBlockBytes, kMostBlockBytes);
  const uint64_t slabs =
      lesser(bytes / (2 * slab * stride * sizeof(float)), divide_up<uint64_t>(rows, slab));
  return static_cast<uint32_t>(slab * greater<uint64_t>(slabs, 1));
}

class Product final : public ProductEngine {
 public:
  Product(SharedDevice device, const SparseMatrix& matrix, uint32_t dimensions, uint64_t room)
      : device_(std::move(device)),
        stride_(round_up(dimensions, kRowMultiple)),
        block_rows_(rows_per_block(matrix.rows, stride_, room)),
        room_(room),
        axes_(uint64_t{stride_} * stride_, room_, kDoing),
        gram_(uint64_t{stride_} * stride_, room_, kDoing),
        sums_(uint64_t{block_rows_} * stride_, room_, kDoing),
        turned_(uint64_t{block_rows_} * stride_, room_, kDoing),
        factor_scales_(matrix.rows, room_, kDoing),
        scales_(*device_, matrix.scales, matrix.rows, room_, kDoing),
        diagonal_(*device_, matrix.diagonal, matrix.rows, room_, kDoing),
        plan_{.matrix = {
                  .rows = matrix.rows, .scales = scales_.data(), .diagonal = diagonal_.data()}} {
    for (uint32_t index = 0; index < kSparseParts; ++index) {
      const SparseRows& host = matrix.parts[index];
      const Part& part =
          parts_[index] = {{host.entries / piece_entries(stride_) * stride_, room_, kDoing},
                           {*device_, host.offsets, uint64_t{matrix.rows} + 1, room_, kDoing},
                           {*device_, host.columns, host.entries, room_, kDoing},
                           {*device_, host.values, host.entries, room_, kDoing}};
      plan_.piece_sums[index] = part.piece_sums.data();
      plan_.matrix.parts[index] = {part.offsets.data(), part.columns.data(), part.values.data(),
                                   host.entries};
    }
  }

  void multiply_by(const Factor& factor) override {
    const OnGpu selected = device_->select();
    finish_with({}, 0);
    plan_.factor = factor;
    plan_.factor_scales = nullptr;
    if (factor.unit_rows) {
      launch(find_factor_scales, Geometry::covering(uint64_t{factor.table.rows} * kWarp), stream_,
             kDoing, plan_, factor_scales_.data());
      plan_.factor_scales = factor_scales_.data();
    }
    for (uint32_t part = 0; part < kSparseParts; ++part)
      launch(sum_pieces, Geometry::covering(plan_.pieces(part) * stride_ / 4), stream_, kDoing,
             plan_, part);
    stream_.wait(kDoing);
  }

  void finish_with(std::span<const float> axes, float length) override {
    axes_.write(*device_, padded(axes, plan_.factor.table));
    turns_ = !axes.empty();
    length_ = length;
  }

  void run(uint32_t first, uint32_t count, const ProductOutputs& outputs) const override {
    const std::scoped_lock lock(running_);
    const OnGpu selected = device_->select();
    const size_t width = plan_.factor.table.dimensions;
    const SpillingArray<float>& rows = turns_ ? turned_ : sums_;
    std::ranges::fill(outputs.gram, 0.0);
    gram_.write(*device_, outputs.gram);
    for (uint32_t done = 0, now = 0; done < count; done += now) {
      check_stop();
      now = lesser(block_rows_, count - done);
      launch(sum_rows, Geometry::covering(uint64_t{now} * stride_ / 4), stream_, kDoing, plan_,
             first + done, now, sums_.data());
      if (turns_) turn_async(sums_.data(), now, stride_, axes_.data(), turned_.data(), stream_);
      if (length_ != 0 || outputs.table.values != nullptr) {
        launch(finish_rows, Geometry::covering(uint64_t{now} * kWarp), stream_, kDoing, rows.data(),
               now, stride_, length_, outputs.table, first + done);
      }
      if (!outputs.gram.empty())
        add_gram_async(rows.data(), now, stride_, (turns_ ? sums_ : turned_).data(), gram_.data(),
                       stream_);
      stream_.wait(kDoing);
      if (!outputs.values.empty())
        rows.read(*device_, outputs.values.subspan(done * width, now * width), width, stride_);
    }
    gram_.read(*device_, outputs.gram, stride_, stride_);
  }

 private:
  struct Part {
    SpillingArray<float> piece_sums;
    SpillingArray<uint64_t> offsets;
    SpillingArray<uint32_t> columns;
    SpillingArray<float> values;
  };

  SharedDevice device_;
  uint32_t stride_;
  uint32_t block_rows_;
  // What is read most often is declared first, and so gets the room.
  uint64_t room_;
  SpillingArray<float> axes_;
  SpillingArray<double> gram_;
  SpillingArray<float> sums_;
  SpillingArray<float> turned_;
  SpillingArray<float> factor_scales_;
  SpillingArray<double> scales_;
  SpillingArray<float> diagonal_;
  Part parts_[kSparseParts];
  ProductPlan plan_;
  bool turns_ = false;
  float length_ = 0;
  mutable std::mutex running_;
  Stream stream_;
};

}  // namespace

std::unique_ptr<ProductEngine> make_product(const SharedDevice& device, const SparseMatrix& matrix,
                                            uint32_t dimensions, uint64_t room) {
  return std::make_unique<Product>(device, matrix, dimensions, room);
}

}  // namespace warpwalk::cuda
