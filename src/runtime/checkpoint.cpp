#include "runtime/checkpoint.h"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/bad_value.h"
#include "base/files/extensions.h"
#include "base/limits.h"
#include "io/text/rows.h"
#include "io/vectors/vector_formats.h"
#include "warpwalk/options.h"

namespace warpwalk {
namespace {

Seal model_seal(unsigned version = 2) { return {"model", version}; }

/// Earlier releases still open a model that has none of the tensors of version 2.
unsigned version_for(const std::vector<TensorSource>& tensors) {
  const auto is_newer = [](const TensorSource& tensor) {
    return tensor.name == "vectors" || tensor.name == "sides" || tensor.name == "types";
  };
  return std::ranges::any_of(tensors, is_newer) ? 2 : 1;
}

constexpr uint32_t kRowsPerPiece = 1 << 12;

/// An empty file is what mktemp and touch leave: no save of ours is ever empty.
bool is_blank(const std::string& path) {
  return !std::filesystem::exists(path) || std::filesystem::is_empty(path);
}

/// A run that updates its own start must keep that start until it has ended.
std::string unfinished_path(const DriverOptions& options) {
  std::error_code ignored;
  const bool in_place = std::filesystem::equivalent(options.init, options.checkpoint, ignored);
  return options.checkpoint + (in_place ? ".unfinished" : "");
}

/// Without --overwrite, only a finished model of the same input and settings may be replaced.
void check_replaceable(const SavedModel& saved, bool resume, const std::string& difference) {
  if (resume) saved.fail(fmt::format("cannot resume: {}", difference));
  if (const RunPosition position = saved.position(); !position.finished()) {
    saved.fail(
        fmt::format("this checkpoint is of an unfinished run ({}%); pass --resume, or --overwrite "
                    "to start again",
                    100 * position.step / position.steps));
  }
  if (difference.empty()) return;
  saved.fail(fmt::format(
      "this is another run's finished model: {}; save under another name, or pass --overwrite",
      difference));
}

bool is_update(const SavedModel& saved) {
  const auto settings = nlohmann::json::parse(saved.settings());
  return settings.contains("init") && !settings["init"].get<std::string>().empty();
}

TensorSource accumulators_tensor(const NamedTable& named) {
  const uint32_t rows = named.rows.size();
  return {named.name + ".accumulators", 'f', sizeof(float), {rows}, [=](const ByteSink& sink) {
            std::vector<float> values;
            for (uint64_t first = 0; first < rows; first += values.size()) {
              values.resize(std::min<uint64_t>(uint64_t{64} * kRowsPerPiece, rows - first));
              named.table->read_accumulators(static_cast<uint32_t>(first), values);
              sink(bytes_of(std::span(values)));
            }
          }};
}

}  // namespace

void check_finite(std::span<const float> values) {
  unsigned bad = 0;
  for (const float value : values) bad |= std::abs(value) <= FLT_MAX ? 0 : 1;
  if (bad != 0) throw Error("a trained value is no longer finite; lower --learning-rate");
}

Vectors NamedTable::vectors() const {
  return {rows, table->view().dimensions, [table = table](uint32_t first, std::span<float> values) {
            table->read_rows(first, values);
            check_finite(values);
          }};
}

void copy_rows(const Vectors& from, Table& to) {
  std::vector<float> values;
  for (uint64_t first = 0; first < from.rows(); first += kRowsPerPiece) {
    check_stop();
    values.resize(std::min<uint64_t>(kRowsPerPiece, from.rows() - first) * from.dimensions());
    from.read(static_cast<uint32_t>(first), values);
    to.write_rows(static_cast<uint32_t>(first), values);
  }
}

void edit_rows(Table& table, const std::function<void(uint32_t, std::span<float>, float&)>& edit) {
  const size_t width = table.view().dimensions;
  std::vector<float> values;
  std::vector<float> accumulators;
  for (uint32_t first = 0; first < table.view().rows; first += accumulators.size()) {
    check_stop();
    accumulators.resize(std::min(kRowsPerPiece, table.view().rows - first));
    values.resize(accumulators.size() * width);
    table.read_rows(first, values);
    table.read_accumulators(first, accumulators);
    for (uint32_t i = 0; i < accumulators.size(); ++i)
      edit(first + i, std::span(values).subspan(i * width, width), accumulators[i]);
    table.write_rows(first, values);
    table.write_accumulators(first, accumulators);
  }
}

std::optional<ModelKind> model_kind(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return std::nullopt;
  Input input(path);
  if (!looks_like_safetensors(input.peek(16)) || !input.is_plain_file()) return std::nullopt;
  const SafetensorsFile file(path, Hold::kMap);
  if (file.kind() != model_seal().kind) return std::nullopt;
  if (const auto kind = find_choice<ModelKind>(file.text("model"))) return kind;
  file.fail(fmt::format("this version does not know models of the kind {}",
                        in_quotes(file.text("model"))));
}

std::string read_stats(const std::string& path) {
  if (!is_saved_model(path)) return std::string(Input(path).peek(1 << 20));
  const SavedModel saved(path, std::nullopt, Hold::kMap);
  return nlohmann::ordered_json{
      {"seed", saved.count("seed")},
      {"settings", nlohmann::ordered_json::parse(saved.settings())},
      {"loss_curve", nlohmann::ordered_json::parse(saved.text("loss_curve"), nullptr, false)}}
      .dump();
}

SavedModel::SavedModel(const std::string& path, std::optional<ModelKind> expected, Hold hold)
    : SafetensorsFile(path, hold) {
  verify(model_seal());
  if (expected && text("model") != name_of(*expected))
    fail(fmt::format("this is a {} model, not a {} one", text("model"), name_of(*expected)));
}

uint64_t SavedModel::count(const std::string& key) const {
  if (const auto value = parse_count(text(key))) return *value;
  fail(fmt::format("the file is damaged: its {} is not a count", key));
}

double SavedModel::number(const std::string& key) const {
  if (const auto value = parse_number(text(key))) return *value;
  fail(fmt::format("the file is damaged: its {} is not a number", key));
}

RunPosition SavedModel::position() const {
  return {count("seed"), count("step"), count("steps"), metadata().contains("period_open")};
}

std::string SavedModel::settings() const {
  auto values = nlohmann::json::parse(text("settings"), nullptr, false);
  if (!values.is_object()) fail("the file is damaged: its settings cannot be read");
  // The metadata has the share that was used. After --init, a file's settings may have another.
  if (values.contains("context_share")) values["context_share"] = number("context_share");
  return values.dump();
}

Vectors SavedModel::table(const std::string& name, const Names& rows) const {
  const std::vector<uint64_t>& shape = tensor(name).shape;
  if (shape.size() != 2 || shape[0] != rows.size() || shape[1] == 0 || shape[1] > kMaxColumns) {
    fail(fmt::format("the file is damaged: {} does not have a row for each name", name));
  }
  const auto width = static_cast<uint32_t>(shape[1]);
  if (tensor(name).item_bytes != sizeof(Half)) return {rows, width, array<float>(name)};
  return {rows, width,
          [halves = typed(name, 'f', sizeof(Half)).as<Half>(), width](uint32_t first,
                                                                      std::span<float> values) {
            std::ranges::transform(halves.subspan(uint64_t{first} * width, values.size()),
                                   values.begin(), [](Half half) { return from_half(half); });
          }};
}

Array<float> SavedModel::accumulators(const std::string& name, uint32_t rows) const {
  Array<float> values = array<float>(name + ".accumulators");
  if (values.size() != rows) fail(fmt::format("the file is damaged: {} lacks accumulators", name));
  return values;
}

void check_checkpoint_output(const DriverOptions& options) {
  // One that exists must go on opening, whatever it was called.
  if (is_blank(options.checkpoint)) {
    check_extension(options.checkpoint, {"model", "safetensors", "bin"},
                    "a checkpoint is written as .model or .safetensors");
  }
  for (const std::string& path : {options.checkpoint, unfinished_path(options)}) {
    Output::check_seekable(path, "a checkpoint");
    if (!is_blank(path)) SafetensorsFile(path, Hold::kMap).expect_kind(model_seal());
  }
}

std::optional<Metadata> checkpoint_metadata(const DriverOptions& options) {
  if (options.checkpoint.empty()) return std::nullopt;
  check_checkpoint_output(options);
  for (const std::string& path : {unfinished_path(options), options.checkpoint}) {
    if (!is_blank(path)) return SafetensorsFile(path, Hold::kMap).metadata();
  }
  return std::nullopt;
}

Checkpoint::Checkpoint(const DriverOptions& options, RunIdentity identity)
    : path_(options.checkpoint),
      unfinished_path_(unfinished_path(options)),
      threads_(options.threads),
      identity_(std::move(identity)) {
  lock_.emplace(link_target(path_) + ".warpwalk-lock", path_);
  check_checkpoint_output(options);
  std::unique_ptr<SavedModel> saved;
  if (options.resume ? std::filesystem::exists(unfinished_path_) : !is_blank(unfinished_path_))
    saved = std::make_unique<SavedModel>(unfinished_path_, std::nullopt, Hold::kMap);
  if (unfinished_path_ != path_ && options.resume && (!saved || !difference(*saved).empty())) {
    // A scheduler may repeat an update that has already replaced its own start.
    auto start = std::make_unique<SavedModel>(path_, std::nullopt, Hold::kMap);
    const bool superseded = !saved || difference(*saved, false).empty();
    if (superseded && start->position().finished() && is_update(*start) &&
        difference(*start, false).empty()) {
      std::filesystem::remove(unfinished_path_);
      saved_ = std::move(start);
      return;
    }
  }
  if (!saved) return;
  std::string other = difference(*saved);
  if (other.empty() && options.resume && options.seed && options.seed != saved->count("seed"))
    other = fmt::format("--seed was {}", saved->count("seed"));
  if (options.resume && other.empty()) {
    saved_ = std::move(saved);
  } else if (!options.overwrite) {
    check_replaceable(*saved, options.resume, other);
  }
}

std::string Checkpoint::difference(const SavedModel& saved, bool compares_start) const {
  if (saved.text("model") != name_of(identity_.model))
    return fmt::format("it is a {} model", saved.text("model"));
  if (saved.text("fingerprint") != identity_.fingerprint)
    return "it was made from another graph, and --init would update it";
  const auto before = nlohmann::json::parse(saved.settings());
  auto now = nlohmann::json::parse(identity_.settings);
  now.update(nlohmann::json::parse(identity_.earlier_settings));
  for (const auto& [name, value] : now.items()) {
    // A setting that the file does not have is newer than the file.
    if (!before.contains(name) || before[name] == value || (name == "init" && !compares_start))
      continue;
    return fmt::format("{} was {} and is now {}", Field{.name = name}.flag(), before[name].dump(),
                       value.dump());
  }
  return "";
}

void Checkpoint::restore(const std::vector<NamedTable>& tables) {
  for (const NamedTable& named : tables) {
    const Vectors saved = saved_->table(named.name, named.rows);
    if (saved.dimensions() != named.table->view().dimensions)
      saved_->fail("the file is damaged: its tables have another width");
    copy_rows(saved, *named.table);
    named.table->write_accumulators(0, saved_->accumulators(named.name, saved.rows()));
  }
  saved_.reset();
}

void Checkpoint::save(const std::vector<NamedTable>& tables, std::vector<TensorSource> tensors,
                      Metadata metadata, RunPosition position) const {
  for (const NamedTable& named : tables) {
    tensors.push_back(rows_tensor(named.name, named.vectors(), threads_, named.table->view().half));
    tensors.push_back(accumulators_tensor(named));
  }
  metadata.insert({{"model", name_of(identity_.model)},
                   {"settings", identity_.settings},
                   {"fingerprint", identity_.fingerprint},
                   {"seed", fmt::to_string(position.seed)},
                   {"step", fmt::to_string(position.step)},
                   {"steps", fmt::to_string(position.steps)}});
  if (position.period_open) metadata["period_open"] = "true";
  Output output(position.finished() ? path_ : unfinished_path_);
  const Seal seal = model_seal(version_for(tensors));
  write_safetensors(output, std::move(tensors), std::move(metadata), seal);
  output.commit();
  if (position.finished() && unfinished_path_ != path_) std::filesystem::remove(unfinished_path_);
}

}  // namespace warpwalk
