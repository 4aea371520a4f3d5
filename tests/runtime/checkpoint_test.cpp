#include "runtime/checkpoint.h"

#include "cpu/backend.h"
#include "support/files.h"
#include "support/models.h"

namespace warpwalk::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::Pointwise;

class CheckpointTest : public ::testing::Test {
 protected:
  void SetUp() override {
    driver.checkpoint = scratch.path("model");
    EXPECT_THROW(train(graph, options, driver, stop_once_saved(driver)), Interrupted);
    unfinished = contents(driver.checkpoint);
    driver.resume = true;
  }

  /// The refusal's message. The file must be as it was.
  std::string resume(const std::string& bytes) {
    scratch.write("model", bytes);
    std::string message = refusal([&] { train(graph, options, driver); });
    EXPECT_EQ(contents(driver.checkpoint), bytes);
    EXPECT_THAT(scratch.list(), ElementsAre("model"));
    return message;
  }

  Scratch scratch;
  Graph graph = communities(60, 2).graph;
  TrainOptions options{{.num_walks = 600}, 4};
  DriverOptions driver = seeded();
  std::string unfinished;
};

using ::testing::HasSubstr;

TEST_F(CheckpointTest, DamageIsRefused) {
  EXPECT_THAT(resume(unfinished.substr(0, unfinished.size() - 1)), HasSubstr("cut short"));
  unfinished[unfinished.size() - 500] ^= 4;
  EXPECT_THAT(resume(unfinished), HasSubstr("checksum"));
}

TEST_F(CheckpointTest, ANewerFormatIsRefused) {
  unfinished[unfinished.find("\"format_version\":\"2\"") + 18] = '9';
  EXPECT_THAT(resume(unfinished), HasSubstr("version 9 is newer"));
}

TEST_F(CheckpointTest, AnotherRunIsRefused) {
  driver.seed = 2;
  EXPECT_THAT(resume(unfinished), HasSubstr("--seed was 1"));
  options.window_size = 3;
  EXPECT_THAT(resume(unfinished), HasSubstr("--window-size was 10 and is now 3"));
  graph = communities(60, 3).graph;
  EXPECT_THAT(resume(unfinished), HasSubstr("another graph"));
}

TEST_F(CheckpointTest, NothingIsOverwrittenInSilence) {
  driver.resume = false;
  EXPECT_THAT(resume(unfinished), HasSubstr("--resume"));
  EXPECT_THAT(resume("someone's notes"), HasSubstr("not in the safetensors format"));
}

TEST_F(CheckpointTest, AnotherRunsFinishedModelIsReplacedOnlyOnRequest) {
  train(graph, options, driver);
  const std::string finished = contents(driver.checkpoint);
  driver = seeded();
  driver.checkpoint = scratch.path("model");
  options.num_walks = 1;
  EXPECT_THAT(resume(finished), HasSubstr("--num-walks was 600"));
  options.num_walks = 600;
  EXPECT_GT(train(graph, options, driver).stats.items, 0);
  graph = communities(50, 2).graph;
  EXPECT_THAT(resume(finished), ::testing::ContainsRegex("another graph.*--overwrite"));
  driver.overwrite = true;
  train(graph, options, driver);
  EXPECT_EQ(load_model(driver.checkpoint).vectors.rows(), 50);
}

TEST_F(CheckpointTest, AnUpdateInPlaceKeepsTheOldModelUntilItEnds) {
  train(graph, options, driver);
  const std::string old = contents(driver.checkpoint);
  graph = communities(70, 2).graph;
  DriverOptions update = seeded();
  update.init = driver.checkpoint;
  update.deterministic = update.freeze = true;
  const std::vector<float> unbroken = values_of(train(graph, options, update).vectors);
  update.checkpoint = update.init;
  update.resume = true;
  update.checkpoint_every = 1e-6;
  const Monitor stop{
      .should_stop = [&] { return std::filesystem::exists(scratch.path("model.unfinished")); }};
  EXPECT_THROW(train(graph, options, update, stop), Interrupted);
  EXPECT_EQ(contents(update.checkpoint), old);
  for (const bool repeated : {false, true}) {
    const Model model = train(graph, options, update);
    EXPECT_EQ(values_of(model.vectors), unbroken);
    EXPECT_EQ(model.stats.items == 0, repeated);
    EXPECT_THAT(scratch.list(), ElementsAre("model"));
  }
  EXPECT_EQ(values_of(load_model(update.checkpoint).vectors), unbroken);
}

TEST_F(CheckpointTest, ASecondUpdateOfTheSameGraphResumesToo) {
  train(graph, options, driver);
  driver.init = driver.checkpoint;
  driver.resume = false;
  train(graph, options, driver);
  const Monitor stop{
      .should_stop = [&] { return std::filesystem::exists(scratch.path("model.unfinished")); }};
  EXPECT_THROW(train(graph, options, driver, stop), Interrupted);
  driver.resume = true;
  EXPECT_GT(train(graph, options, driver).stats.items, 0);
}

TEST_F(CheckpointTest, TwoRunsCannotShareAFile) {
  Monitor monitor;
  monitor.on_progress = [&](const Progress&) {
    EXPECT_REFUSED(train(graph, options, driver), "another run");
  };
  EXPECT_GT(train(graph, options, driver, monitor).stats.items, 0);
}

TEST(Checkpoint, FormatVersion1StillOpens) {
  const std::string folder = std::getenv("WARPWALK_FIXTURES");
  const Vectors expected = read_vectors(folder + "/format-1/skipgram.txt");
  const Model model = load_model(folder + "/format-1/skipgram.model");
  EXPECT_EQ(names_of(model.vectors.names()), names_of(expected.names()));
  EXPECT_THAT(values_of(model.vectors), Pointwise(FloatNear(1e-6), values_of(expected)));
  EXPECT_EQ(spell(read_graph(folder + "/format-1/weighted.wwg")), "a,b,c,d | a-b:2 a-c:1 b-c:0.5");
}

TEST(WarmStart, NewNodesStartFromTheirNeighbours) {
  const Scratch scratch;
  DriverOptions driver = seeded();
  driver.init = scratch.write("old.txt", "3 2\ngone 9 9\nb 3 -2\na 1 4\n");
  for (const bool directed : {false, true}) {
    const Graph graph = graph_from("far near\nnear a\nb near\na b\n", {.directed = directed});
    const auto start = [&](const char* how) {
      return values_of(
          train(graph, {.dimensions = 2, .epochs = 0, .aggregate = how}, driver).vectors);
    };
    EXPECT_THAT(start("mean"), ElementsAre(2, 1, 2, 1, 1, 4, 3, -2));
    EXPECT_THAT(start("max"), ElementsAre(3, 4, 3, 4, 1, 4, 3, -2));
    EXPECT_THAT(start("sum"), ElementsAre(4, 2, 4, 2, 1, 4, 3, -2));
  }
  EXPECT_REFUSED(train(graph_from("a b\n"), {}, driver), "pass --dimensions 2");
  EXPECT_REFUSED(train(graph_from("x y\n"), {.dimensions = 2}, driver), "none of its names");
}

TEST(WarmStart, ASumTooLargeToTrainOnIsScaledDown) {
  const Scratch scratch;
  DriverOptions driver = seeded();
  driver.init = scratch.write("old.txt", "3 2\na 10 1\nb 10 1\nc 10 1\n");
  const Model model = train(graph_from("hub a\nhub b\nhub c\n"),
                            {.dimensions = 2, .learning_rate = 1e-6, .aggregate = "sum"}, driver);
  EXPECT_THAT(model.vectors.row(0),
              ::testing::Pointwise(::testing::FloatNear(0.01), {15.0F, 1.5F}));
}

TEST(Driver, AValueThatIsNotFiniteIsNeverWritten) {
  const NamedTable table{"t", Names::numbered(1), cpu::make_backend(1)->make_table(1, 2, {})};
  table.table->write_rows(0, std::vector<float>{1, NAN});
  const Scratch scratch;
  EXPECT_THROW(write_vectors(table.vectors(), scratch.path("v.txt")), Error);
  EXPECT_THAT(scratch.list(), ElementsAre());
}

}  // namespace
}  // namespace warpwalk::testing
