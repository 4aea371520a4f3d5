// Machines with several cards, and cards that are busy, full or faulty.
#include <thread>

#include "emulator.h"
#include "support/files.h"
#include "support/models.h"
#include "warpwalk/collection.h"
#include "warpwalk/memory.h"
#include "warpwalk/search.h"
#include "warpwalk/transe.h"

namespace warpwalk::testing {
namespace {

using emulator::Fault;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class EmulatorCards : public ::testing::Test {
 protected:
  void SetUp() override {
    emulator::settings() = {};
    emulator::current_context() = nullptr;
  }
  void TearDown() override { SetUp(); }

  std::vector<emulator::Card>& cards = emulator::settings().cards;
  Graph graph = communities(30, 2).graph;
  TrainOptions brief{{.walk_length = 8, .num_walks = 1}, 8};
};

KnowledgeGraph ring_of(uint32_t entities) {
  std::vector<Triple> triples;
  for (uint32_t head = 0; head < entities; ++head)
    triples.push_back({head, 0, (head + 1) % entities});
  return make_knowledge_graph(Names::numbered(entities), Names::numbered(1), triples);
}

void ignore(uint32_t, std::span<const Match>) {}

TEST_F(EmulatorCards, TheCallersCardStaysCurrent) {
  cards.resize(3);
  for (const bool has_one : {false, true}) {
    if (has_one) cudaSetDevice(2);
    const CUctx_st* before = emulator::current_context();
    const auto expect_unchanged = [&] {
      EXPECT_EQ(emulator::current_context(), before);
      return false;
    };
    const DriverOptions driver = seeded("cuda:1");
    Model model = train(graph, brief, driver, {.should_stop = expect_unchanged});
    neighbors(model.vectors, std::array{0U}, {}, ignore, driver, {.should_stop = expect_unchanged});
    train_transe(ring_of(9), {.dimensions = 4, .epochs = 1}, driver).entities.values();
    generate_walks(graph, brief, driver, [&](std::span<const uint32_t>) { expect_unchanged(); });
    expect_unchanged();
    // Python may let a model go on any thread.
    std::jthread([&] {
      model = {};
      EXPECT_EQ(emulator::current_context(), nullptr);
    }).join();
  }
}

TEST_F(EmulatorCards, ASearchLargerThanTheCardGivesTheSameAnswers) {
  const KnowledgeGraph ring = ring_of(3000);
  const TransEModel model = train_transe(ring, {.dimensions = 24, .epochs = 1}, seeded());
  const KnowledgeGraph test{ring.entities, ring.relations, ring.triples.slice(0, 40)};
  const auto search = [&] {
    std::vector<uint32_t> found;
    const std::array<uint32_t, 3> rows{0, 1500, 2999};
    neighbors(
        model.entities, rows, {5},
        [&](uint32_t, std::span<const Match> matches) {
          for (const Match& match : matches) found.push_back(match.row);
        },
        seeded("cuda"));
    return std::pair(found, evaluate_triples(model, test, {}, seeded("cuda")).all.mean_rank);
  };
  const auto expected = search();
  cards[0].memory_bytes = 280'000;
  EXPECT_EQ(search(), expected);
}

TEST_F(EmulatorCards, ValidationFitsWhereverTheTablesDo) {
  const KnowledgeGraph ring = ring_of(600);
  cards[0].memory_bytes = 400'000;
  const TransEModel model =
      train_transe(ring, {.dimensions = 16, .epochs = 1}, seeded("cuda"), &ring);
  EXPECT_THAT(model.stats.figures, ::testing::Contains(::testing::Key("validation_mrr")));
  EXPECT_REFUSED(train_transe(ring, {.dimensions = 64}, seeded("cuda"), &ring),
                 "lower --dimensions");
}

TEST_F(EmulatorCards, DeterministicBytesDoNotDependOnTheFreeMemory) {
  graph = communities(1100, 4).graph;
  const TrainOptions options{{.walk_length = 16, .num_walks = 1}, 256};
  DriverOptions driver = seeded("cuda");
  driver.deterministic = true;
  const std::vector<float> expected = values_of(train(graph, options, driver).vectors);
  cards[0].memory_bytes = 4'600'000;
  EXPECT_GT(plan_memory(graph, options, driver).cached_rows, 0);
  EXPECT_EQ(values_of(train(graph, options, driver).vectors), expected);
}

TEST_F(EmulatorCards, AutoPassesOverCardsThatCannotDoTheJob) {
  std::string note;
  const Monitor monitor{.on_note = [&](std::string_view text) { note = text; }};
  const auto choose = [&](const char* device) {
    return plan_memory(graph, {{.num_walks = 100'000}}, seeded(device), monitor).device;
  };
  for (const auto& [card, reason] : {std::pair(emulator::Card{.fault = Fault::kBusy}, "busy"),
                                     {{.fault = Fault::kForked}, "forked"},
                                     {{.fault = Fault::kRejectsCode}, "driver is too old"},
                                     {{.memory_bytes = 1000}, "too little free memory"}}) {
    cards = {card, {}};
    EXPECT_THAT(choose("auto"), StartsWith("cuda:1"));
    EXPECT_THAT(note, HasSubstr(reason));
    cards = {card, card};
    EXPECT_THAT(choose("auto"), StartsWith("cpu"));
    EXPECT_THAT(note, HasSubstr(reason));
    EXPECT_THROW(train(graph, brief, seeded("cuda")), Error);
  }
}

TEST_F(EmulatorCards, AutoKeepsTablesOnTheHostOnlyWhereThatIsFastest) {
  graph = communities(3000, 2).graph;
  const auto choose = [&](uint32_t threads) {
    return plan_memory(graph, {{.num_walks = 1000}}, {{.threads = threads}}).device;
  };
  cards[0].memory_bytes = 3'000'000;
  EXPECT_THAT(choose(1), StartsWith("cuda:0"));
  EXPECT_THAT(choose(16), StartsWith("cpu"));
  cards.emplace_back();
  EXPECT_THAT(choose(1), StartsWith("cuda:1"));
}

TEST_F(EmulatorCards, EveryKernelOfAJobIsCheckedFirst) {
  const KnowledgeGraph ring = ring_of(9);
  const TransEModel facts = train_transe(ring, {.dimensions = 4, .norm = 2}, seeded());
  const DriverOptions gpu = seeded("cuda");
  DriverOptions exact = gpu;
  exact.deterministic = true;
  const TrainOptions wide{
      {.walk_length = 8, .num_walks = 1, .q = 2}, 300, 4, 5, 1, 0.1, 0, 0, "fp16"};
  const TrainOptions capped{
      {.walk_length = 2, .num_walks = 1}, 64, 4, 5, 1, 0.1, 0, 0, "fp32", "150k"};
  const std::function<void(const Monitor&)> jobs[] = {
      [&](const Monitor& monitor) { train(graph, brief, gpu, monitor); },
      [&](const Monitor& monitor) { train(graph, wide, exact, monitor); },
      [&](const Monitor& monitor) { train(communities(400, 2).graph, capped, gpu, monitor); },
      [&](const Monitor& monitor) {
        train_transe(ring, {.dimensions = 4, .epochs = 1}, exact, &ring, monitor);
      },
      [&](const Monitor& monitor) { predict(facts, {{"0", "0", ""}}, 2, {}, gpu, monitor); },
      [&](const Monitor& monitor) {
        neighbors(facts.entities, std::array{0U}, {}, ignore, gpu, monitor);
      },
      [&](const Monitor& monitor) {
        embed_graphs(make_collection({graph}),
                     {.method = "anonymous-walks", .anonymous_length = 5, .error = 0.5}, gpu,
                     monitor);
      }};
  for (const auto& job : jobs) {
    emulator::launched().clear();
    std::set<const void*> checked;
    job({.on_note = [&](std::string_view text) {
      if (text.starts_with("device:")) checked = std::exchange(emulator::launched(), {});
    }});
    EXPECT_THAT(emulator::launched(), ::testing::AllOf(::testing::Not(::testing::IsEmpty()),
                                                       ::testing::IsSubsetOf(checked)))
        << "job " << &job - jobs;
  }
}

TEST_F(EmulatorCards, ABrokenSearchOrTransEKernelIsNoticed) {
  const KnowledgeGraph ring = ring_of(9);
  const auto run = [&] {
    train_transe(ring, {.dimensions = 4, .epochs = 0}, seeded("cuda"), &ring);
  };
  emulator::launched().clear();
  run();
  for (const void* kernel : std::exchange(emulator::launched(), {})) {
    cards[0].broken_kernel = kernel;
    EXPECT_THAT(run, ::testing::ThrowsMessage<Error>(HasSubstr("self-check")));
  }
}

TEST_F(EmulatorCards, ABrokenProductKernelIsNoticed) {
  const auto kernels_of = [&](bool refine) {
    brief.refine = refine;
    emulator::launched().clear();
    plan_memory(graph, brief, seeded("cuda"));
    return emulator::launched();
  };
  const std::set<const void*> others = kernels_of(false);
  std::set<const void*> products = kernels_of(true);
  std::erase_if(products, [&](const void* kernel) { return others.contains(kernel); });
  EXPECT_EQ(products.size(), 6);
  for (const void* kernel : products) {
    cards[0].broken_kernel = kernel;
    EXPECT_THAT([&] { kernels_of(true); },
                ::testing::ThrowsMessage<Error>(HasSubstr("self-check")));
  }
}

TEST_F(EmulatorCards, WalksThatWouldTakeHoursAreAbandoned) {
  std::vector<uint32_t> ends;
  for (uint32_t leaf = 1; leaf < 3000; ++leaf) ends.insert(ends.end(), {0, leaf});
  const Graph star = make_graph(Names::numbered(3000), ends);
  bool started = false;
  const auto note = [&](std::string_view) { emulator::settings().never_ready = true; };
  // The first request comes before the batch, and the next while its kernel runs.
  const Monitor monitor{.on_note = note,
                        .should_stop = [&] { return std::exchange(started, true); }};
  EXPECT_THROW(generate_walks(
                   star, {10'000, 1, 1e6, 1e6}, seeded("cuda"),
                   [](std::span<const uint32_t>) { FAIL(); }, monitor),
               Interrupted);
}

}  // namespace
}  // namespace warpwalk::testing
