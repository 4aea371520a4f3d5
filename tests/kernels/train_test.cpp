// The whole driver on each device.
#include "support/devices.h"
#include "support/files.h"
#include "support/models.h"
#include "warpwalk/memory.h"

namespace warpwalk::testing {
namespace {

using ::testing::Each;

TrainOptions small(uint32_t num_walks) {
  return {{.walk_length = 20, .num_walks = num_walks}, 16, 4};
}

class TrainTest : public DeviceTest {};

TEST_P(TrainTest, LearnsCommunities) {
  const GeneratedGraph made = communities(90, 3);
  const Model model = train(made.graph, small(10), seeded(device()));
  EXPECT_GT(nearest_agreement(model.vectors, made.communities), 0.95);
  EXPECT_EQ(model.stats.items, 90 * 10 * 20);
  EXPECT_THAT(model.stats.device, ::testing::StartsWith(device()));
}

TEST_P(TrainTest, LearnsCommunitiesFromTheSpectralStartAlone) {
  const GeneratedGraph made = communities(90, 3);
  TrainOptions options{.dimensions = 4, .epochs = 0, .refine = false};
  const auto agreement = [&] {
    return nearest_agreement(train(made.graph, options, seeded(device())).vectors,
                             made.communities);
  };
  EXPECT_LT(agreement(), 0.6);
  options.fast = true;
  EXPECT_GT(agreement(), 0.95);
  options.precision = "fp16";
  EXPECT_GT(agreement(), 0.95);
}

TEST_P(TrainTest, OnlyNodesWithNoEdgeGetZeros) {
  const std::vector<uint32_t> ends{0, 1, 1, 0, 1, 3};
  const Model model = train(make_graph(Names::numbered(4), ends, {}, {.directed = true}), small(5),
                            seeded(device()));
  EXPECT_THAT(model.vectors.row(2), Each(0));
  EXPECT_THAT(rows_with_vectors(model.vectors), ::testing::ElementsAre(true, true, false, true));
}

TEST_P(TrainTest, LargeDotProductsDoNotWrap) {
  const Scratch scratch;
  DriverOptions driver = seeded(device());
  driver.init = scratch.path("old.npy");
  for (const auto& [width, value] : {std::pair(128U, 4.0F), {1024U, 15.0F}}) {
    write_vectors(
        {Names::numbered(2), width, Array<float>::adopt(std::vector(size_t{2} * width, value))},
        driver.init);
    TrainOptions options{{.num_walks = 1}, width};
    options.learning_rate = 1e-6;
    // A context row starts at half the vector, and each of five negatives costs its whole score.
    const double expected = 5.0 * width * value * value / 2;
    EXPECT_NEAR(train(graph_from("0 1\n"), options, driver).stats.loss, expected, 0.01 * expected);
  }
}

TEST_P(TrainTest, LearnsTheSameBytesTwiceWhenDeterministic) {
  const Graph graph = communities(800, 4).graph;
  DriverOptions driver = seeded(device());
  driver.deterministic = true;
  TrainOptions options = small(1);
  options.walk_length = 8;
  driver.threads = 1;
  const Model first = train(graph, options, driver);
  driver.threads = 3;
  EXPECT_EQ(values_of(first.vectors), values_of(train(graph, options, driver).vectors));
  EXPECT_THAT(first.stats.figures,
              ::testing::Contains(::testing::Pair("tiles_in_flight", ::testing::Gt(1))));
}

TEST_P(TrainTest, LearnsInHalvesFromStepsThatRoundingWouldLose) {
  const Graph graph = graph_from("a b\n");
  const auto moved = [&](const char* precision) {
    // A step is then under a fifth of the gap between two halves.
    TrainOptions options{{.num_walks = 100}, 64};
    options.precision = precision;
    options.learning_rate = 1e-5;
    options.weight_decay = 0.016;
    options.refine = false;
    const std::vector<float> after = values_of(train(graph, options, seeded(device())).inputs);
    options.epochs = 0;
    const std::vector<float> before = values_of(train(graph, options, seeded(device())).inputs);
    double shrunk = 0;
    for (size_t i = 0; i < after.size(); ++i)
      shrunk += std::abs(before[i]) > 1.0 / 32 ? std::abs(before[i]) - std::abs(after[i]) : 0;
    return shrunk;
  };
  EXPECT_NEAR(moved("fp16") / moved("fp32"), 1, 0.2);
}

TEST_P(TrainTest, LearnsAsWellWithAQuarterOfTheTables) {
  if (device() == "cpu") GTEST_SKIP() << "the CPU has no memory of its own";
  const GeneratedGraph made = communities(1000, 4);
  TrainOptions options{{.walk_length = 20, .num_walks = 2}, 128, 4};
  options.device_memory = "256k";
  const MemoryPlan plan = plan_memory(made.graph, options, seeded(device()));
  EXPECT_THAT(plan.cached_rows, ::testing::AllOf(::testing::Gt(0), ::testing::Lt(250)));
  const double capped =
      nearest_agreement(train(made.graph, options, seeded(device())).vectors, made.communities);
  options.device_memory = "20k";
  EXPECT_REFUSED(train(made.graph, options, seeded(device())), "--device cpu");
  options.device_memory.clear();
  EXPECT_NEAR(capped,
              nearest_agreement(train(made.graph, options, seeded()).vectors, made.communities),
              0.02);
}

RUN_ON_EVERY_DEVICE(TrainTest);

}  // namespace
}  // namespace warpwalk::testing
