// Exact search against sorting every score. Small whole numbers make the scores exact, and often
// tied.
#include <algorithm>
#include <random>

#include "support/devices.h"

namespace warpwalk::testing {
namespace {

class SearchTest : public DeviceTest {};

TEST_P(SearchTest, AgreesWithBruteForce) {
  constexpr size_t kRows = 150;
  constexpr size_t kQueries = 67;
  constexpr size_t kWidth = 19;
  constexpr size_t kTop = 7;
  std::mt19937 random(1);
  const auto numbers = [&](size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(random() % 5) - 2;
    return values;
  };
  const std::vector<float> rows = numbers(kRows * kWidth);
  const std::vector<float> bias = numbers(kRows);
  const std::vector<float> points = numbers(kQueries * kWidth);
  std::vector<uint64_t> ends;
  std::vector<uint32_t> excluded;
  for (size_t query = 0; query < kQueries; ++query) {
    for (uint32_t row = 1; row < kRows; ++row) {
      if (query == 3 || random() % 9 == 0) excluded.push_back(row);
    }
    ends.push_back(excluded.size());
  }
  for (const Metric metric : {Metric::kDot, Metric::kL1, Metric::kL2}) {
    const auto engine = backend().make_search({rows, kWidth, metric, bias});
    std::vector<Hit> hits(kQueries * kTop);
    std::vector<Standing> standings(kQueries);
    engine->top({points, ends, excluded}, kTop, hits);
    engine->rank({points, ends, excluded}, std::vector<uint32_t>(kQueries), standings);
    for (size_t query = 0; query < kQueries; ++query) {
      const auto left_out =
          std::span(excluded).first(ends[query]).subspan(query == 0 ? 0 : ends[query - 1]);
      std::vector<Hit> all;
      for (uint32_t row = 0; row < kRows; ++row) {
        Hit hit{bias[row], row};
        for (size_t i = 0; i < kWidth; ++i) {
          const float a = points[query * kWidth + i];
          const float b = rows[row * kWidth + i];
          hit.score += metric == Metric::kDot  ? a * b
                       : metric == Metric::kL1 ? -std::abs(a - b)
                                               : -(a - b) * (a - b);
        }
        if (std::ranges::count(left_out, row) == 0) all.push_back(hit);
      }
      ASSERT_EQ(standings[query].better,
                std::ranges::count_if(all, [&](Hit hit) { return hit.score > all[0].score; }));
      ASSERT_EQ(standings[query].tied, std::ranges::count(all, all[0].score, &Hit::score));
      std::ranges::stable_sort(all, std::greater(), &Hit::score);
      all.resize(kTop);
      const auto found = std::span(hits).subspan(query * kTop, kTop);
      std::ranges::sort(found, &Hit::beats);
      ASSERT_TRUE(std::ranges::equal(found, all, {}, &Hit::row, &Hit::row)) << "query " << query;
    }
  }
}

RUN_ON_EVERY_DEVICE(SearchTest);

}  // namespace
}  // namespace warpwalk::testing
