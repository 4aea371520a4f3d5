// Exact search in fp32: a bounded slab of scores is written, masked, and then judged row by row.
#include "cuda/engines.cuh"
#include "cuda/hardware.cuh"

namespace warpwalk::cuda {
namespace {

constexpr uint32_t kSide = 64;
constexpr uint32_t kDepth = 16;
constexpr uint32_t kThreads = 256;
constexpr uint64_t kSlabScores = uint64_t{1} << 27;

struct Slab {
  const float* candidates;
  const float* bias;
  uint32_t rows;
  uint32_t dimensions;
  const float* queries;  ///< Of the whole call, as are `ends` and the results.
  const uint64_t* ends;
  const uint32_t* excluded;
  uint64_t first_query;
  uint32_t query_count;
  float* scores;
};

struct SquareMemory {
  float queries[kDepth][kSide + 1];
  float candidates[kDepth][kSide + 1];
};

/// A block owns 64 queries by 64 candidates, and a thread 4 by 4 of them.
template <Metric kMetric>
__global__ void __launch_bounds__(kThreads) score_slab(Slab slab) {
  auto& memory = shared_memory<SquareMemory>();
  const uint32_t squares_down = divide_up(slab.query_count, kSide);
  const uint32_t first_query = blockIdx.x % squares_down * kSide;
  const uint64_t first_row = uint64_t{blockIdx.x / squares_down} * kSide;
  const uint32_t down = threadIdx.x / 16;
  const uint32_t across = threadIdx.x % 16;
  float sums[4][4]{};
  for (uint32_t start = 0; start < slab.dimensions; start += kDepth) {
    const uint32_t at = start + across;
    for (uint32_t i = down; i < kSide; i += 16) {
      const bool inside = at < slab.dimensions;
      memory.queries[across][i] =
          inside && first_query + i < slab.query_count
              ? slab.queries[(slab.first_query + first_query + i) * slab.dimensions + at]
              : 0;
      memory.candidates[across][i] = inside && first_row + i < slab.rows
                                         ? slab.candidates[(first_row + i) * slab.dimensions + at]
                                         : 0;
    }
    __syncthreads();
    for (uint32_t k = 0; k < kDepth; ++k) {
#pragma unroll
      for (uint32_t i = 0; i < 16; ++i) {
        const float query = memory.queries[k][down + i / 4 * 16];
        const float value = memory.candidates[k][across + i % 4 * 16];
        sums[i / 4][i % 4] +=
            kMetric == Metric::kDot
                ? query * value
                : -Translation{kMetric == Metric::kL1 ? 1 : 2}.term(query - value);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (uint32_t i = 0; i < 16; ++i) {
    const uint64_t query = first_query + down + i / 4 * 16;
    const uint64_t row = first_row + across + uint64_t{i % 4} * 16;
    if (query >= slab.query_count || row >= slab.rows) continue;
    slab.scores[query * slab.rows + row] =
        sums[i / 4][i % 4] + (slab.bias != nullptr ? slab.bias[row] : 0);
  }
}

/// A warp owns a query, here and in the two kernels below.
__global__ void mask_excluded(Slab slab) {
  for_each_item(uint64_t{slab.query_count} * kWarp, [&](uint64_t item) {
    const uint64_t query = slab.first_query + item / kWarp;
    for (uint64_t at = Queries::begin(slab.ends, query) + item % kWarp; at < slab.ends[query];
         at += kWarp) {
      slab.scores[item / kWarp * slab.rows + slab.excluded[at]] = -INFINITY;
    }
  });
}

/// The lanes look for scores above the worst hit, and the first lane alone keeps the heap.
__global__ void keep_best(Slab slab, uint32_t count, Hit* hits) {
  for_each_item(uint64_t{slab.query_count} * kWarp, [&](uint64_t item) {
    const uint32_t lane = item % kWarp;
    const float* scores = slab.scores + item / kWarp * slab.rows;
    Hit* heap = hits + (slab.first_query + item / kWarp) * count;
    for (uint32_t i = 0; i < count && lane == 0; ++i) heap[i] = {};
    float worst = -INFINITY;
    for (uint64_t first = 0; first < slab.rows; first += kWarp) {
      const uint32_t better =
          __ballot_sync(kWholeWarp, first + lane < slab.rows && scores[first + lane] > worst);
      if (better == 0) continue;
      for (uint32_t i = 0; i < kWarp && lane == 0; ++i) {
        if ((better >> i) % 2 == 0 || !(scores[first + i] > worst)) continue;
        replace_worst(heap, count, {scores[first + i], static_cast<uint32_t>(first + i)});
        worst = heap->score;
      }
      worst = __shfl_sync(kWholeWarp, worst, 0);
    }
  });
}

__global__ void count_standing(Slab slab, const uint32_t* answers, Standing* standings) {
  for_each_item(uint64_t{slab.query_count} * kWarp, [&](uint64_t item) {
    const uint64_t query = slab.first_query + item / kWarp;
    const float* scores = slab.scores + item / kWarp * slab.rows;
    const float goal = scores[answers[query]];
    Standing own;
    for (uint64_t row = item % kWarp; row < slab.rows; row += kWarp) {
      own.better += scores[row] > goal ? 1 : 0;
      own.tied += scores[row] == goal ? 1 : 0;
    }
    own = {sum_over_lanes(own.better), sum_over_lanes(own.tied)};
    if (item % kWarp == 0) standings[query] = own;
  });
}

class Search final : public SearchEngine {
 public:
  Search(SharedDevice device, const Candidates& candidates)
      : device_(std::move(device)),
        shape_(candidates),
        values_(device_->copy_of(candidates.values.data(), candidates.values.size(),
                                 "the vectors to search")),
        bias_(device_->copy_of(candidates.bias.data(), candidates.bias.size(),
                               "the vectors to search")) {}

  void top(const Queries& queries, uint32_t count, std::span<Hit> hits) override {
    device_->select();
    const DeviceArray<Hit> found(hits.size(), "search results");
    for_each_slab(queries, [&](const Slab& slab, Geometry warps) {
      launch(keep_best, warps, stream_, "searching", slab, count, found.data());
    });
    device_->download<Hit>(hits, found.data());
  }

  void rank(const Queries& queries, std::span<const uint32_t> answers,
            std::span<Standing> standings) override {
    const auto goals = device_->copy_of(answers.data(), answers.size(), "queries");
    const DeviceArray<Standing> found(standings.size(), "search results");
    for_each_slab(queries, [&](const Slab& slab, Geometry warps) {
      launch(count_standing, warps, stream_, "ranking", slab, goals.data(), found.data());
    });
    device_->download<Standing>(standings, found.data());
  }

 private:
  template <class Judge>
  void for_each_slab(const Queries& queries, Judge judge) {
    const auto values = device_->copy_of(queries.values.data(), queries.values.size(), "queries");
    const auto ends = device_->copy_of(queries.ends.data(), queries.ends.size(), "queries");
    const auto excluded =
        device_->copy_of(queries.excluded.data(), queries.excluded.size(), "queries");
    const uint32_t rows = shape_.rows();
    const uint64_t height = lesser<uint64_t>(divide_up(kSlabScores, rows), ends.size());
    scores_.reserve(height * rows, "scores");
    const auto score = shape_.metric == Metric::kDot  ? score_slab<Metric::kDot>
                       : shape_.metric == Metric::kL1 ? score_slab<Metric::kL1>
                                                      : score_slab<Metric::kL2>;
    for (uint64_t first = 0; first < ends.size(); first += height) {
      const auto count = static_cast<uint32_t>(lesser(height, ends.size() - first));
      const Slab slab{
          values_.data(),  bias_.data(), rows,  shape_.dimensions, values.data(), ends.data(),
          excluded.data(), first,        count, scores_.data()};
      const Geometry warps = Geometry::covering(uint64_t{count} * kWarp, 64);
      launch(score,
             {divide_up(count, kSide) * divide_up(uint64_t{rows}, kSide), kThreads,
              sizeof(SquareMemory)},
             stream_, "scoring", slab);
      launch(mask_excluded, warps, stream_, "scoring", slab);
      judge(slab, warps);
    }
    stream_.wait("searching");
  }

  SharedDevice device_;
  Candidates shape_;  ///< Only its sizes are used.
  DeviceArray<float> values_;
  DeviceArray<float> bias_;
  DeviceArray<float> scores_;
  Stream stream_;
};

}  // namespace

std::unique_ptr<SearchEngine> make_search(const SharedDevice& device,
                                          const Candidates& candidates) {
  return std::make_unique<Search>(device, candidates);
}

}  // namespace warpwalk::cuda
