// Skip-gram on the user's own walks. They are parsed once, into a temporary file of node numbers,
// and trained in shuffled blocks, because such files are often sorted by their first node.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "base/files/extensions.h"
#include "base/memory.h"
#include "base/options/settings.h"
#include "base/parallel.h"
#include "io/text/name_batch.h"
#include "models/skipgram/defaults.h"
#include "models/skipgram/warm_start.h"
#include "warpwalk/options.h"

namespace warpwalk {

struct WalkCorpus::Spool {
  static constexpr uint64_t kBlockTokens = 512;

  Spool() {
    if (descriptor < 0) fail();
  }
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool() { close(descriptor); }

  [[noreturn]] static void fail() {
    throw Error(fmt::format("cannot keep the walks in {}: {}; TMPDIR chooses another folder",
                            std::filesystem::temp_directory_path().string(),
                            std::generic_category().message(errno)));
  }

  void add(std::span<const uint32_t> walk) {
    if (walk.size() < 2) return;
    pending.insert(pending.end(), walk.begin(), walk.end());
    pending.push_back(kNoNode);
    for (const uint32_t node : walk) ++visits[node];
    tokens += walk.size();
    words += walk.size() + 1;
    shortest = std::min<uint32_t>(shortest, walk.size());
    longest = std::max<uint32_t>(longest, walk.size());
    if (words >= block_ends.back() + kBlockTokens) block_ends.push_back(words);
  }

  void flush() {
    std::string_view bytes = bytes_of(std::span(pending));
    checksum.add(bytes);
    while (!bytes.empty()) {
      const ssize_t written = write(descriptor, bytes.data(), bytes.size());
      if (written <= 0) fail();
      bytes.remove_prefix(written);
    }
    pending.clear();
  }

  uint32_t blocks() const { return static_cast<uint32_t>(block_ends.size() - 1); }

  void append_block(uint32_t block, std::vector<Token>& out) const {
    std::vector<uint32_t> nodes(block_ends[block + 1] - block_ends[block]);
    const auto bytes = static_cast<ssize_t>(nodes.size() * sizeof(uint32_t));
    if (pread(descriptor, nodes.data(), bytes,
              static_cast<off_t>(block_ends[block] * sizeof(uint32_t))) != bytes)
      fail();
    uint32_t depth = 0;
    for (const uint32_t node : nodes) {
      if (node != kNoNode) out.push_back({node, depth});
      depth = node == kNoNode ? 0 : depth + 1;
    }
  }

  int descriptor = open_unnamed_file();
  Names names;
  std::vector<uint64_t> visits;
  std::vector<uint64_t> block_ends{0};
  std::vector<uint32_t> pending;  ///< Walks, each ended by kNoNode.
  Checksum checksum;
  uint64_t tokens = 0;
  uint64_t words = 0;
  uint32_t shortest = kNoNode;
  uint32_t longest = 0;
};

const Names& WalkCorpus::names() const { return spool_->names; }

WalkCorpus WalkCorpus::read(const std::string& path, const Names& nodes, unsigned threads,
                            const Monitor& monitor) {
  const Phase phase = reading(monitor, path);
  Input input(path);
  input.expect_text();
  const char delimiter = delimiter_for(input.name());
  const Dialect dialect{.delimiter = delimiter, .quotes = delimiter == ','};
  const auto spool = std::make_shared<Spool>();
  NameTable names(nodes);
  struct alignas(64) Piece {
    NameBatch names;
    std::vector<size_t> lengths;
  };
  threads = resolve_threads(threads);
  std::vector<Piece> pieces(pieces_for(threads));
  uint64_t lines = 0;
  const auto parse = [&](unsigned index, RowScanner& rows) {
    Piece& piece = pieces[index];
    piece.names.start(names);
    piece.lengths.clear();
    while (rows.next()) {
      size_t& length = piece.lengths.emplace_back();
      for (const std::string_view name : rows.fields()) {
        if (name.empty()) continue;
        piece.names.push(NameTable::Key(name), rows.line());
        ++length;
      }
    }
    piece.names.look_up();
  };
  scan_rows(input, dialect, threads, parse, [&](unsigned index) {
    const uint32_t* next =
        pieces[index]
            .names
            .commit([&](const NameTable::Key& key) {
              if (nodes.size() > 0)
                throw BadValue(fmt::format("{} is not a node of the graph", in_quotes(key.name)));
              return names.add(key);
            })
            .data();
    spool->visits.resize(names.size());
    for (const size_t length : pieces[index].lengths)
      spool->add({std::exchange(next, next + length), length});
    spool->flush();
    lines += pieces[index].lengths.size();
  });
  if (spool->tokens == 0)
    input.fail("no line has two names; they are split at spaces, or at commas in a .csv file");
  if (spool->words > spool->block_ends.back()) spool->block_ends.push_back(spool->words);
  spool->names = std::move(names).take_names();
  spool->checksum.add(spool->names);
  monitor.note(fmt::format("{}: {} walks, {} tokens, {} names; {} names are in no pair",
                           input.label(), lines, spool->tokens, spool->names.size(),
                           std::ranges::count(spool->visits, 0)));
  WalkCorpus corpus;
  corpus.spool_ = spool;
  return corpus;
}

Model train(const WalkCorpus& corpus, const Graph* graph, const TrainOptions& given,
            const DriverOptions& driver_options, const Monitor& monitor) {
  check_options(given, driver_options, WalkOrigin::kCorpus);
  const WalkCorpus::Spool& spool = corpus.spool();
  if (graph != nullptr && graph->nodes() != spool.names.size())
    throw InputError("the walks were not read with this graph's names");
  const auto walks_fingerprint = [&] { return spool.checksum.hex(); };
  const CheckpointDefaults defaults(given, driver_options, walks_fingerprint);
  TrainOptions asked = defaults.options();
  asked.refine = false;
  std::optional<WarmStart> warm;
  if (!driver_options.init.empty())
    asked = warm.emplace(spool.names, nullptr, asked, driver_options, monitor).options();
  const TrainSettings options = resolve(asked);
  const GraphSize size{spool.names.size(), 0, spool.names.bytes().size()};
  Driver driver(driver_options, ModelKind::kSkipGram, defaults.settings(asked), walks_fingerprint,
                skipgram_job(size, options, driver_options,
                             static_cast<double>(spool.tokens) * options.epochs),
                monitor, defaults.earlier_settings());
  SkipGramModel model(driver, spool.names, options, size);
  if (graph != nullptr) {
    model.sides = graph->sides;
    model.given_types = graph->given_types;
  }
  model.make_tables(spool.visits);
  if (warm) warm->apply(model, graph);
  warm.reset();
  SkipGramEngine& engine =
      model.start(Tiling::of(options.window_size, spool.longest, spool.shortest == spool.longest));

  std::vector<Token> tokens;
  Job job;
  job.steps = uint64_t{spool.blocks()} * options.epochs;
  job.batch_steps = static_cast<uint32_t>(
      divide_up(uint64_t{engine.batch_tokens()} * spool.blocks(), spool.tokens));
  job.advance = [&](uint64_t first, uint32_t count, RateRamp rate) {
    tokens.clear();
    for (uint64_t step = first; step < first + count; ++step) {
      const uint64_t key = mix_bits(mix_bits(driver.seed()) + step / spool.blocks());
      spool.append_block(permute(static_cast<uint32_t>(step % spool.blocks()), spool.blocks(), key),
                         tokens);
    }
    return engine.train_tokens(tokens, first, rate);
  };
  return std::move(model).train(std::move(job));
}

}  // namespace warpwalk
