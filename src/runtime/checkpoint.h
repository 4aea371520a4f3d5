// Checkpoints and saved models of every kind: see docs/file-formats.md.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/files/output.h"
#include "base/options/choices.h"
#include "common/table.h"
#include "io/tensors/safetensors.h"
#include "warpwalk/run.h"
#include "warpwalk/saved.h"
#include "warpwalk/vectors.h"

namespace warpwalk {

/// As a file records them.
constexpr auto names_like(ModelKind) { return std::array{"skipgram", "transe", "whole-graph"}; }

/// What must be equal for a checkpoint to belong to a run.
struct RunIdentity {
  ModelKind model;
  std::string settings;     ///< A JSON object.
  std::string fingerprint;  ///< Of the input.
  /// For a run that starts again over a file of an earlier release: the settings that the same
  /// command had under that release, where they may differ.
  std::string earlier_settings = "{}";
};

struct NamedTable {
  std::string name;
  Names rows;
  std::shared_ptr<Table> table;

  /// Reading them throws Error if a value is not finite.
  Vectors vectors() const;
};

/// Throws Error, with the advice for a run that has diverged.
void check_finite(std::span<const float> values);

/// These two work a bounded piece at a time. `edit` gets each row's number, values and accumulator.
void copy_rows(const Vectors& from, Table& to);
void edit_rows(Table& table, const std::function<void(uint32_t, std::span<float>, float&)>& edit);

struct RunPosition {
  uint64_t seed = 0;
  uint64_t step = 0;
  uint64_t steps = 0;
  bool period_open = false;  ///< Whether the job's `after_period` is still to come at this step.

  bool finished() const { return step >= steps && !period_open; }
};

/// A verified checkpoint.
class SavedModel : public SafetensorsFile {
 public:
  /// Any kind is accepted unless one is `expected`.
  SavedModel(const std::string& path, std::optional<ModelKind> expected, Hold hold);

  uint64_t count(const std::string& key) const;
  double number(const std::string& key) const;
  RunPosition position() const;
  /// A JSON object.
  std::string settings() const;
  Vectors table(const std::string& name, const Names& rows) const;
  Array<float> accumulators(const std::string& name, uint32_t rows) const;
};

/// What the model that this run would resume or replace says of itself, if there is one.
std::optional<Metadata> checkpoint_metadata(const DriverOptions& options);

/// One run's claim on its checkpoint file.
class Checkpoint {
 public:
  /// Throws InputError, and changes nothing, if the file is not this run's to resume or replace.
  Checkpoint(const DriverOptions& options, RunIdentity identity);

  /// Null unless the run resumes.
  const SavedModel* saved() const { return saved_.get(); }
  /// Fills the tables from the saved run, and lets its file go.
  void restore(const std::vector<NamedTable>& tables);
  void save(const std::vector<NamedTable>& tables, std::vector<TensorSource> tensors,
            Metadata metadata, RunPosition position) const;

 private:
  /// How the saved run differs from this one; empty if it does not.
  std::string difference(const SavedModel& saved, bool compares_start = true) const;

  std::string path_;
  /// Where saves go until the run ends. It is another file only if `path_` is also the run's start.
  std::string unfinished_path_;
  unsigned threads_;
  RunIdentity identity_;
  std::optional<ClaimedFile> lock_;
  std::unique_ptr<SavedModel> saved_;
};

}  // namespace warpwalk
