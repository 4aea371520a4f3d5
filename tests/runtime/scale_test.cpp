// Indices past 32 bits, on address space that is never touched, and the memory plan.
#include <sys/mman.h>

#include "common/half.h"
#include "cpu/backend.h"
#include "cpu/walk/walks.h"
#include "runtime/memory_plan.h"
#include "support/files.h"

namespace warpwalk::testing {
namespace {

template <class T>
std::shared_ptr<T[]> reserve(size_t count) {
  void* pages = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  EXPECT_NE(pages, MAP_FAILED);
  return {static_cast<T*>(pages), [=](T* start) { munmap(start, count * sizeof(T)); }};
}

TEST(Scale, WalksReachArcsPastFourBillion) {
  constexpr uint64_t kFirst = (uint64_t{1} << 32) + 5;
  const auto targets = reserve<uint32_t>(kFirst + 4);
  std::ranges::copy(std::array{1, 0, 2, 1}, targets.get() + kFirst);
  const std::array offsets{kFirst, kFirst + 1, kFirst + 3, kFirst + 4};
  std::vector<uint32_t> walks(30);
  cpu::generate_walks({{3, false, offsets.data(), targets.get()}, WalkBias::of(0.5, 2), 1, 30, 3},
                      uint64_t{1} << 40, walks);
  for (size_t i = 1; i < walks.size(); ++i)
    EXPECT_EQ(std::max(walks[i], walks[i - 1]) - std::min(walks[i], walks[i - 1]), 1);
}

TEST(Scale, TrainingReachesValuesPastFourBillion) {
  constexpr uint32_t kRows = (1 << 22) + 2;
  constexpr uint32_t kWidth = 1024;
  const auto values = reserve<Half>(uint64_t{2} * kRows * kWidth);
  const auto floats = reserve<float>(uint64_t{3} * kRows);
  const TableView inputs{values.get(), floats.get(), kRows, kWidth, kWidth, true};
  const TableView contexts{
      values.get() + uint64_t{kRows} * kWidth, floats.get() + kRows, kRows, kWidth, kWidth, true};
  for (const uint32_t row : {0U, kRows - 2, kRows - 1})
    inputs.accumulators[row] = contexts.accumulators[row] = 1;
  values[uint64_t{kRows} * kWidth - 1] = to_half(1);
  const auto noise = reserve<AliasSlot>(kRows);
  cpu::make_backend(1)
      ->make_skipgram({inputs, contexts, noise.get(), floats.get() + size_t{2} * kRows,
                       Tiling::of(1, 2, true), 0, 1, 0, kRows},
                      {}, {})
      ->train_tokens(std::vector<Token>{{kRows - 2, 0}, {kRows - 1, 1}}, 0, {1, 1});
  EXPECT_NEAR(from_half(values[(uint64_t{2} * kRows - 1) * kWidth - 1]), 0.5, 0.01);
}

TEST(Half, EveryValueSurvivesAndTheRestRoundToNearest) {
  for (uint32_t half = 0; half < 0x7BFF; ++half) {
    const int exponent = static_cast<int>(half >> 10);
    const float value = std::ldexp(static_cast<float>(half % 1024 + (exponent > 0 ? 1024 : 0)),
                                   std::max(exponent, 1) - 25);
    const float middle = (value + from_half(half + 1)) / 2;
    ASSERT_EQ(std::tuple(from_half(half), to_half(-value), to_half(middle),
                         to_half(std::nextafter(middle, 0.0F))),
              std::tuple(value, half | 0x8000, half + half % 2, half));
  }
}

TEST(MemoryPlan, ARefusalNamesWhatWouldFit) {
  const GraphSize size{10'000'000, 200'000'000, 70'000'000};
  const MemoryPlan plan = plan_memory(size, {}, 8'000'000'000, 0);
  EXPECT_REFUSED(check_fits(plan, size, resolve(TrainOptions()), 1),
                 "it would fit with --dimensions 64, or with --precision fp16");
  const uint64_t plain = plan_memory(size, {.refine = false}, UINT64_MAX, 0).host_bytes();
  EXPECT_REFUSED(check_fits(plan_memory(size, {}, plain, 0), size, resolve(TrainOptions()), 1),
                 "it would fit with --no-refine");
}

TEST(MemoryPlan, RefinementAddsAtMostAQuarterAndMovesNoTable) {
  for (const uint64_t degree : {4, 20, 1000}) {
    const GraphSize size{1'000'000, degree * 1'000'000, 7'000'000};
    for (const uint64_t card : {0UL, 1'200'000'000UL, 1'400'000'000UL, 80'000'000'000UL}) {
      const MemoryPlan plain = plan_memory(size, {.refine = false}, UINT64_MAX, card);
      const MemoryPlan refined = plan_memory(size, {}, UINT64_MAX, card);
      EXPECT_EQ(std::pair(refined.fits(), refined.cached_rows > 0),
                std::pair(plain.fits(), plain.cached_rows > 0));
      if (refined.fits() && refined.cached_rows > 0) {
        EXPECT_GT(refined.product_room, 32 << 20);
      }
      EXPECT_GT(refined.host_bytes(), plain.host_bytes());
      const auto bytes = card == 0 ? &MemoryPlan::host_bytes : &MemoryPlan::device_bytes;
      EXPECT_LE((refined.*bytes)(), (plain.*bytes)() * 5 / 4);
    }
  }
}

TEST(MemoryPlan, ABillionEdgesFitOneCardInHalves) {
  const GraphSize size{100'000'000, 2'000'000'000, 800'000'000};
  TrainOptions options{{.p = 0.25, .q = 4}};
  EXPECT_GT(plan_memory(size, options, UINT64_MAX, parse_size("80G")).cached_rows, 0);
  options.precision = "fp16";
  EXPECT_EQ(plan_memory(size, options, UINT64_MAX, parse_size("80G")).cached_rows, 0);
  EXPECT_EQ(parse_size("1.5 MiB"), 1'572'864);
}

}  // namespace
}  // namespace warpwalk::testing
