// The whole driver on each device.
#include "support/devices.h"
#include "support/files.h"
#include "support/models.h"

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

TEST_P(TrainTest, OnlyNodesWithNoEdgeGetZeros) {
  const std::vector<uint32_t> ends{0, 1, 1, 0, 1, 3};
  const Model model = train(make_graph(Names::numbered(4), ends, {}, {.directed = true}), small(5),
                            seeded(device()));
  EXPECT_THAT(model.vectors.row(2), Each(0));
  for (const uint32_t node : {0, 1, 3})
    EXPECT_THAT(model.vectors.row(node), Each(::testing::Ne(0)));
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

RUN_ON_EVERY_DEVICE(TrainTest);

}  // namespace
}  // namespace warpwalk::testing
