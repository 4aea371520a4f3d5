// The one driver of every model: seed, device, schedule, progress, stopping and checkpoints.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/phase.h"
#include "common/backend.h"
#include "runtime/checkpoint.h"
#include "runtime/device.h"
#include "runtime/stats.h"

namespace warpwalk {

/// A model's work, as numbered steps. Step n does the same whenever it runs, so a checkpoint needs
/// only the tables and a counter.
struct Job {
  std::string unit;
  uint64_t steps = 0;
  uint32_t batch_steps = 1;
  double learning_rate = 0;
  std::function<Tally(uint64_t first, uint32_t count, RateRamp)> advance;
  std::function<Tally()> finish;

  /// No batch crosses a multiple of `period`. There and at the end, `after_period` returns whether
  /// to go on. If it is interrupted it must have changed nothing, and a resume calls it again.
  uint64_t period = UINT64_MAX;
  std::function<bool(uint64_t step)> after_period;

  std::vector<NamedTable> tables;
  /// Adds what else a checkpoint holds.
  std::function<void(std::vector<TensorSource>&, Metadata&)> describe;
};

class Driver {
 public:
  /// Checks the options and the checkpoint, then chooses the device. `fingerprint` is called only
  /// if there is a checkpoint, because it reads the whole input. RunIdentity explains
  /// `earlier_settings`.
  Driver(const DriverOptions& options, ModelKind model, const std::string& settings,
         const std::function<std::string()>& fingerprint, DeviceJob work, const Monitor& monitor,
         const std::string& earlier_settings = "{}");

  const DriverOptions& options() const { return options_; }
  const Monitor& monitor() const { return monitor_; }
  unsigned threads() const;
  uint64_t seed() const { return stats_.seed; }
  Backend& backend() const { return *backend_; }
  /// The checkpoint that `run` will go on from, or null.
  const SavedModel* saved() const { return checkpoint_ ? checkpoint_->saved() : nullptr; }

  NamedTable make_table(std::string name, const Names& rows, uint32_t dimensions,
                        TableStart start) const;
  void record(std::string figure, double value) {
    stats_.figures.emplace_back(std::move(figure), value);
  }

  /// Throws Interrupted, after a checkpoint, if the monitor says stop.
  RunStats run(const Job& job);

 private:
  /// Trains one batch, or ends a period. If it is interrupted, the position stays as it was.
  static Tally advance(const Job& job, RunPosition& position);
  RunPosition restore(const Job& job);
  void save(const Job& job, RunPosition position);

  DriverOptions options_;
  const Monitor& monitor_;
  std::optional<Phase> preparing_{std::in_place, monitor_, "preparing"};  ///< Ends with `run`.
  Stopwatch phase_;
  std::optional<Checkpoint> checkpoint_;
  std::shared_ptr<Backend> backend_;
  RunStats stats_;
  double saving_seconds_ = 0;
};

}  // namespace warpwalk
