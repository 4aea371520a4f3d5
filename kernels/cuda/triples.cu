// One thread block trains one chunk of triples at a time.
//
// Distances: warp w owns triples [4 w, 4 w + 4), and a lane every 32nd negative, so a triple's
// softmax is a reduction within the warp. Gradients: a thread owns a dimension of every row, so
// rows with one node, relations above all, are summed with no atomics. Steps: a warp owns a row.
#include "cuda/engines.cuh"
#include "cuda/hardware.cuh"
#include "cuda/held_steps.cuh"
#include "cuda/philox.cuh"

namespace warpwalk::cuda {
namespace {

constexpr uint32_t kThreads = 256;
constexpr uint32_t kWarps = kThreads / kWarp;
constexpr uint32_t kTriplesPerWarp = kChunkTriples / kWarps;
constexpr uint32_t kNegativesPerLane = kChunkNegatives / kWarp;

struct ChunkBatch {
  TriplePlan plan;
  uint64_t first_step;
  uint32_t begin;
  uint32_t end;
  uint32_t count;
  RateRamp rate;
  LossSum* loss;
  HeldView held;  ///< Each block's room for gradients.
  bool hold;
};

struct ChunkMemory {
  float slice[kChunkTriples + kChunkNegatives]
             [kWarp + 1];  ///< 32 dimensions of queries, then negatives.
  alignas(16) float pushes[kChunkNegatives][kChunkTriples + 4];
  float pulls[kChunkTriples];
  uint32_t node[kChunkRows];
  uint32_t first[kChunkRows];  ///< The first row with the same node.
};

template <uint32_t kNorm>
class ChunkBlock {
 public:
  __device__ ChunkBlock(const ChunkBatch& batch, uint32_t index)
      : batch_(batch),
        plan_(batch.plan),
        memory_(shared_memory<ChunkMemory>()),
        index_(index),
        step_(batch.first_step + index) {}

  __device__ void train() const {
    find_rows();
    weigh();
    for (uint32_t at = threadIdx.x; at < plan_.entities.stride; at += kThreads) differentiate(at);
    __syncthreads();
    for (uint32_t row = warp(); row < kChunkRows; row += kWarps) step(row);
    __syncthreads();
  }

 private:
  __device__ static uint32_t warp() { return threadIdx.x / kWarp; }
  __device__ static uint32_t lane() { return threadIdx.x % kWarp; }
  __device__ static uint32_t entry(uint32_t row) { return blockIdx.x * kChunkRows + row; }
  __device__ float* gradient(uint32_t row) const {
    return batch_.held.gradients + uint64_t{entry(row)} * plan_.entities.stride;
  }
  __device__ float value(uint32_t row, uint32_t at) const {
    return at < plan_.entities.stride
               ? load_fresh_value(plan_.table(row).row(memory_.node[row]) + at)
               : 0;
  }
  __device__ float query(uint32_t triple, uint32_t at) const {
    return Translation::query(value(triple, at), value(kFirstRelation + triple, at),
                              TriplePlan::side(step_));
  }

  __device__ void find_rows() const {
    const uint32_t row = threadIdx.x;
    if (row < kChunkRows) memory_.node[row] = plan_.template node<Philox>(step_, row);
    __syncthreads();
    if (row >= kChunkRows) return;
    uint32_t first = row < kFirstRelation ? 0 : kFirstRelation;
    while (memory_.node[first] != memory_.node[row]) ++first;
    memory_.first[row] = first;
  }

  __device__ void weigh() const {
    constexpr Translation kScore{kNorm};
    float positives[kTriplesPerWarp]{};
    float negatives[kTriplesPerWarp][kNegativesPerLane]{};
    for (uint32_t at = lane(); at - lane() < plan_.entities.stride; at += kWarp) {
#pragma unroll
      for (uint32_t i = 0; i < kTriplesPerWarp; ++i) {
        const uint32_t triple = warp() * kTriplesPerWarp + i;
        const float point = memory_.slice[triple][lane()] = query(triple, at);
        positives[i] += kScore.term(point - value(kFirstAnswer + triple, at));
      }
#pragma unroll
      for (uint32_t i = 0; i < kChunkNegatives / kWarps; ++i) {
        memory_.slice[kChunkTriples + i * kWarps + warp()][lane()] =
            value(kFirstNegative + i * kWarps + warp(), at);
      }
      __syncthreads();
      for (uint32_t k = 0; k < kWarp; ++k) {
#pragma unroll
        for (uint32_t i = 0; i < kTriplesPerWarp * kNegativesPerLane; ++i) {
          const uint32_t triple = i / kNegativesPerLane;
          const uint32_t j = i % kNegativesPerLane;
          negatives[triple][j] += kScore.term(memory_.slice[warp() * kTriplesPerWarp + triple][k] -
                                              memory_.slice[kChunkTriples + j * kWarp + lane()][k]);
        }
      }
      __syncthreads();
    }
#pragma unroll
    for (uint32_t i = 0; i < kTriplesPerWarp; ++i) {
      weigh_triple(warp() * kTriplesPerWarp + i, kScore.finish(sum_over_lanes(positives[i])),
                   negatives[i]);
    }
    __syncthreads();
  }

  __device__ void weigh_triple(uint32_t triple, float positive,
                               float (&distances)[kNegativesPerLane]) const {
    constexpr Translation kScore{kNorm};
    const TripleLoss& loss = plan_.loss;
    const auto is_answer = [&](uint32_t j) {
      return memory_.node[kFirstNegative + j * kWarp + lane()] ==
             memory_.node[kFirstAnswer + triple];
    };
    float nearest = INFINITY;
    for (uint32_t j = 0; j < kNegativesPerLane; ++j) {
      distances[j] = kScore.finish(distances[j]);
      if (!is_answer(j)) nearest = lesser(nearest, distances[j]);
    }
    for (int distance = kWarp / 2; distance > 0; distance /= 2)
      nearest = lesser(nearest, __shfl_xor_sync(kWholeWarp, nearest, distance));
    float odds[kNegativesPerLane];
    float total = 0;
    for (uint32_t j = 0; j < kNegativesPerLane; ++j)
      total += odds[j] = is_answer(j) ? 0 : loss.odds(distances[j], nearest);
    total = sum_over_lanes(total);
    const bool counts = triple < plan_.chunk_size(step_);
    const bool measures = counts && chunk_measures_loss(step_);
    float pushes = 0;
    float lost = 0;
    for (uint32_t j = 0; j < kNegativesPerLane; ++j) {
      const float share = counts && total > 0 ? odds[j] / total : 0;
      const float push = share * loss.push(positive, distances[j]);
      pushes += push;
      if (measures) lost += share * loss.value(positive, distances[j]);
      memory_.pushes[j * kWarp + lane()][triple] = push * kScore.slope_scale(distances[j]);
    }
    pushes = sum_over_lanes(pushes);
    lost = sum_over_lanes(lost);
    if (lane() != 0) return;
    memory_.pulls[triple] = counts ? loss.pull(positive, pushes) * kScore.slope_scale(positive) : 0;
    if (measures) batch_.loss->add(lost, 1);
  }

  /// One dimension of every gradient, pointing downhill.
  __device__ void differentiate(uint32_t at) const {
    constexpr Translation kScore{kNorm};
    for (uint32_t row = 0; row < kChunkRows; ++row) gradient(row)[at] = 0;
    if (at >= plan_.entities.dimensions) return;
    // Only this thread touches these places, so the order is fixed; an atomic add need not wait.
    const auto add = [&](uint32_t row, float part) {
      atomicAdd(gradient(memory_.first[row]) + at, part);
    };
    float points[kChunkTriples];
    float moves[kChunkTriples]{};
#pragma unroll
    for (uint32_t i = 0; i < kChunkTriples; ++i) points[i] = query(i, at);
    float next = value(kFirstNegative, at);
    for (uint32_t j = 0; j < kChunkNegatives; ++j) {
      const float negative = next;
      next = value(kFirstNegative + j + 1, at);
      float move = 0;
#pragma unroll
      for (uint32_t i = 0; i < kChunkTriples; ++i) {
        const float part = memory_.pushes[j][i] * kScore.slope(points[i] - negative);
        moves[i] += part;
        move -= part;
      }
      add(kFirstNegative + j, move);
    }
#pragma unroll
    for (uint32_t i = 0; i < kChunkTriples; ++i) {
      const float part = memory_.pulls[i] * kScore.slope(points[i] - value(kFirstAnswer + i, at));
      add(kFirstAnswer + i, part);
      add(i, moves[i] - part);
      add(kFirstRelation + i, TriplePlan::side(step_) * (moves[i] - part));
    }
  }

  __device__ void step(uint32_t row) const {
    const TableView& table = plan_.table(row);
    const uint32_t node = memory_.node[row];
    const bool repeated = memory_.first[row] != row;
    if (batch_.hold && lane() == 0) {
      batch_.held.keys[entry(row)] =
          repeated ? HeldView::kUnused : HeldView::key(row >= kFirstRelation, node, entry(row));
    }
    if (repeated) return;
    const auto part = [&](uint32_t at) { return load_fresh_value(gradient(row) + at); };
    const float mean_square =
        squares_over_lanes(table.stride, part) / static_cast<float>(table.dimensions);
    if (batch_.hold) {
      if (lane() == 0) batch_.held.mean_squares[entry(row)] = mean_square;
      return;
    }
    const float before = __shfl_sync(
        kWholeWarp, lane() == 0 ? atomicAdd(table.accumulators + node, mean_square) : 0.0F, 0);
    const float scale = adagrad_scale(batch_.rate.at(index_, batch_.count), before + mean_square);
    if (scale == 0) return;
    if (!table.unit_length) {
      for (uint32_t at = lane(); at < table.stride; at += kWarp)
        atomicAdd(table.row(node) + at, scale * part(at));
      return;
    }
    const auto moved = [&](uint32_t at) { return value(row, at) + scale * part(at); };
    const float shrink = to_unit_length(squares_over_lanes(table.stride, moved));
    for (uint32_t at = lane(); at < table.stride; at += kWarp) {
      atomicAdd(table.row(node) + at, (shrink - 1) * value(row, at) + shrink * scale * part(at));
    }
  }

  const ChunkBatch& batch_;
  const TriplePlan& plan_;
  ChunkMemory& memory_;
  uint32_t index_;
  uint64_t step_;
};

template <uint32_t kNorm>
__global__ void __launch_bounds__(kThreads, 1)
    train_chunks(const __grid_constant__ ChunkBatch batch) {
  for (uint32_t index = batch.begin + blockIdx.x; index < batch.end; index += gridDim.x)
    ChunkBlock<kNorm>(batch, index).train();
}

class Triples final : public TripleEngine {
 public:
  Triples(SharedDevice device, const TriplePlan& plan, Concurrency concurrency)
      : device_(std::move(device)),
        plan_(plan),
        hold_(concurrency.deterministic),
        in_flight_(device_->tuning().in_flight != 0 ? device_->tuning().in_flight
                                                    : concurrency.in_flight),
        triples_(device_->copy_of(plan.triples, plan.triple_count, "the triples")),
        held_(in_flight_ * kChunkRows, plan.entities.stride) {
    plan_.triples = triples_.data();
  }

  uint32_t batch_chunks() const override { return in_flight_ * device_->tuning().waves_per_batch; }
  uint32_t in_flight() const override { return in_flight_; }

  Tally train(uint64_t first, uint32_t count, RateRamp rate) override {
    device_->select();
    check(cudaMemsetAsync(loss_.data(), 0, sizeof(LossSum), stream_.get()), "training");
    ChunkBatch batch{plan_, first, 0, 0, count, rate, loss_.data(), held_.view(), hold_};
    for (; batch.begin < count; batch.begin = batch.end) {
      batch.end = hold_ ? lesser(batch.begin + in_flight_, count) : count;
      const uint32_t blocks = lesser(in_flight_, batch.end - batch.begin);
      launch(plan_.score.norm == 1 ? train_chunks<1> : train_chunks<2>,
             {blocks, kThreads, sizeof(ChunkMemory)}, stream_, "training", batch);
      if (hold_)
        held_.apply_async(plan_.entities, plan_.relations, blocks * kChunkRows,
                          rate.at(batch.begin, count), stream_);
    }
    Tally tally;
    for (uint64_t step = first; step < first + count; ++step) tally.items += plan_.chunk_size(step);
    stream_.wait("training");
    LossSum loss{};
    device_->download<LossSum>({&loss, 1}, loss_.data());
    return tally += {0, loss.loss, loss.weight};
  }

 private:
  SharedDevice device_;
  TriplePlan plan_;
  bool hold_;
  uint32_t in_flight_;
  DeviceArray<Triple> triples_;
  HeldSteps held_;
  DeviceArray<LossSum> loss_{1, "the loss"};
  Stream stream_;
};

}  // namespace

std::unique_ptr<TripleEngine> make_triple_engine(const SharedDevice& device, const TriplePlan& plan,
                                                 Concurrency concurrency) {
  return std::make_unique<Triples>(device, plan, concurrency);
}

}  // namespace warpwalk::cuda
