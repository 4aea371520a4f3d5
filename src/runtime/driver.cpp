#include "runtime/driver.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "base/files/whole_file.h"
#include "base/parallel.h"
#include "io/graphs/formats.h"
#include "warpwalk/options.h"

namespace warpwalk {
namespace {

constexpr uint64_t kCurvePoints = 20;

/// The settings that decide the result, but that are not the model's own.
std::string driver_settings(const DriverOptions& options) {
  std::string start;
  if (!options.init.empty()) {
    Checksum checksum;
    for (const std::string& file : list_files({&options.init, 1})) {
      // The run's own checkpoint may lie in the folder that it starts from.
      std::error_code ignored;
      if (file != options.init && std::filesystem::equivalent(file, options.checkpoint, ignored))
        continue;
      if (std::filesystem::is_regular_file(file))
        checksum.add(bytes_of<const char>(map_file(file)));
    }
    start = checksum.hex();
  }
  return nlohmann::json{
      {"deterministic", options.deterministic}, {"freeze", options.freeze}, {"init", start}}
      .dump();
}

void check_finite(const Tally& tally) {
  if (!std::isfinite(tally.loss))
    throw Error("the loss is no longer finite; lower --learning-rate");
}

/// Turns tallies into progress reports and the run's final figures.
class Meter {
 public:
  Meter(const Job& job, uint64_t first_step, const Monitor& monitor)
      : job_(job), first_step_(first_step), monitor_(monitor) {}

  void add(const Tally& tally, uint64_t step, bool ended) {
    check_finite(tally);
    total_ += tally;
    recent_ += tally;
    if (tally.loss_weight > 0) curve_[(step - 1) / divide_up(job_.steps, kCurvePoints)] += tally;
    if (step > job_.steps - job_.steps / 10 - 1) ending_ += tally;
    if (ended || (step < job_.steps && since_report_.seconds() >= kReportSeconds)) report(step);
  }

  /// For the middle of a slow batch, of whose work only `share` of this call's steps is known.
  void report_unfinished(double share) {
    if (share < 1 && since_report_.seconds() >= 2 * kReportSeconds)
      report(first_step_ +
             static_cast<uint64_t>(share * static_cast<double>(job_.steps - first_step_)));
  }

  const Tally& total() const { return total_; }
  double final_loss() const {
    return ending_.loss_weight > 0 ? ending_.loss / ending_.loss_weight : loss_;
  }

  std::vector<std::pair<double, double>> curve() const {
    std::vector<std::pair<double, double>> points;
    for (const auto& [index, tally] : curve_) {
      points.emplace_back(
          std::min(static_cast<double>((index + 1) * divide_up(job_.steps, kCurvePoints)) /
                       static_cast<double>(job_.steps),
                   1.0),
          tally.loss / tally.loss_weight);
    }
    return points;
  }

 private:
  static constexpr double kReportSeconds = 0.2;

  void report(uint64_t step) {
    since_report_.lap();
    if (recent_.loss_weight > 0) loss_ = recent_.loss / recent_.loss_weight;
    recent_ = {};
    reported_step_ = std::max(reported_step_, step);
    if (!monitor_.on_progress) return;
    const double seconds = watch_.seconds();
    const auto done = static_cast<double>(reported_step_ - first_step_);
    const auto left = static_cast<double>(job_.steps - reported_step_);
    monitor_.on_progress({.fraction = 1 - left / static_cast<double>(job_.steps),
                          .seconds_left = done > 0 ? seconds * left / done : 0,
                          .items_per_second = static_cast<double>(total_.items) / seconds,
                          .unit = job_.unit,
                          .loss = loss_,
                          .phase = "training",
                          .seconds = seconds});
  }

  const Job& job_;
  uint64_t first_step_;
  uint64_t reported_step_ = first_step_;
  const Monitor& monitor_;
  Stopwatch watch_;
  Stopwatch since_report_;
  Tally total_;
  Tally recent_;
  Tally ending_;
  std::map<uint64_t, Tally> curve_;
  double loss_ = 0;
};

float rate_at(const Job& job, uint64_t step) {
  constexpr double kLastShare = 1e-4;
  return static_cast<float>(
      job.learning_rate *
      std::max(1 - static_cast<double>(step) / static_cast<double>(job.steps), kLastShare));
}

}  // namespace

void check_options(const DriverOptions& options) {
  validate(options);
  if (options.resume && options.checkpoint.empty()) throw InputError("--resume needs --checkpoint");
  if (options.checkpoint_every && options.checkpoint.empty())
    throw InputError("--checkpoint-every needs --checkpoint");
  if (options.freeze && options.init.empty()) throw InputError("--freeze needs --init");
}

Driver::Driver(const DriverOptions& options, ModelKind model, const std::string& settings,
               const std::function<std::string()>& fingerprint, DeviceJob work,
               const Monitor& monitor, const std::string& earlier_settings)
    : options_(with_defaults(options)), monitor_(monitor) {
  check_options(options);
  if (!options.checkpoint.empty()) {
    checkpoint_.emplace(options,
                        RunIdentity{model, merge_settings(settings, driver_settings(options)),
                                    fingerprint(), earlier_settings});
  }
  stats_.seed = saved() != nullptr ? saved()->position().seed
                : options.seed     ? *options.seed
                                   : random_seed();
  if (!options.seed) monitor.note(fmt::format("seed: {}", stats_.seed));
  // The choice of device changes the bytes, so an exact repeat must not make it by the thread
  // count.
  if (options.deterministic) work.core_seconds *= threads() / 4.0;
  backend_ = choose_backend(options, work, monitor);
  stats_.device = backend_->name();
  options_.seed = stats_.seed;
  options_.threads = threads();
  stats_.settings = merge_settings(settings, settings_of(options_));
}

unsigned Driver::threads() const { return resolve_threads(options_.threads); }

NamedTable Driver::make_table(std::string name, const Names& rows, uint32_t dimensions,
                              TableStart start) const {
  return {std::move(name), rows, backend_->make_table(rows.size(), dimensions, start)};
}

void Driver::save(const Job& job, RunPosition position) {
  if (!checkpoint_) return;
  const Phase saving({.on_progress = monitor_.on_progress, .should_stop = [] { return false; }},
                     "saving the checkpoint");
  const Stopwatch watch;
  std::vector<TensorSource> tensors;
  Metadata metadata;
  job.describe(tensors, metadata);
  metadata["loss_curve"] = nlohmann::json(stats_.loss_curve).dump();
  checkpoint_->save(job.tables, std::move(tensors), std::move(metadata), position);
  saving_seconds_ += watch.seconds();
}

RunPosition Driver::restore(const Job& job) {
  const RunPosition position = saved()->position();
  if (position.steps != job.steps && !position.finished())
    saved()->fail("cannot resume: its run has another length");
  checkpoint_->restore(job.tables);
  monitor_.note(position.finished()
                    ? "the checkpoint's run has finished"
                    : fmt::format("resuming at {}%", 100 * position.step / job.steps));
  return position;
}

Tally Driver::advance(const Job& job, RunPosition& position) {
  uint64_t& step = position.step;
  if (position.period_open) {
    const Tally tally = job.finish();
    if (!job.after_period(step)) step = job.steps;
    position.period_open = false;
    return tally;
  }
  // A short run takes smaller batches, so that it too has a loss curve.
  const uint64_t batch_steps = std::clamp<uint64_t>(
      divide_up(job.steps, kCurvePoints), divide_up(job.batch_steps, 16), job.batch_steps);
  const auto count = static_cast<uint32_t>(
      std::min<uint64_t>({batch_steps, job.steps - step, job.period - step % job.period}));
  const Tally tally = job.advance(step, count, {rate_at(job, step), rate_at(job, step + count)});
  step += count;
  position.period_open = job.after_period && (step % job.period == 0 || step == job.steps);
  return tally;
}

RunStats Driver::run(const Job& job) {
  const bool resumed = saved() != nullptr;
  RunPosition position = resumed ? restore(job) : RunPosition{seed(), 0, job.steps};
  const uint64_t first_step = position.step;
  record("first_step", static_cast<double>(first_step));
  const bool already_saved = resumed && position.finished();
  preparing_.reset();
  stats_.seconds.emplace_back("prepare", phase_.lap());

  Meter meter(job, first_step, monitor_);
  Phase training(
      {.on_progress = [&](const Progress& now) { meter.report_unfinished(now.fraction); },
       .should_stop = monitor_.should_stop},
      "training", "walks", static_cast<double>(job.steps - first_step));
  Stopwatch since_save;
  try {
    while (!position.finished()) {
      Tally tally = advance(job, position);
      const bool due = checkpoint_ && since_save.seconds() >= *options_.checkpoint_every;
      if (due || position.step == job.steps) tally += job.finish();
      meter.add(tally, position.step, position.finished());
      training.reach(static_cast<double>(position.step - first_step));
      stats_.loss_curve = meter.curve();
      monitor_.check_stop();
      if (due && !position.finished()) {
        save(job, position);
        since_save.lap();
      }
    }
  } catch (const Interrupted&) {
    check_finite(job.finish());
    save(job, position);
    throw;
  }
  if (!already_saved) save(job, position);

  const double seconds = phase_.lap() - saving_seconds_;
  stats_.seconds.emplace_back("train", seconds);
  stats_.seconds.emplace_back("checkpoint", saving_seconds_);
  stats_.unit = job.unit;
  stats_.items = meter.total().items;
  stats_.items_per_second = static_cast<double>(meter.total().items) / seconds;
  if (meter.total().bus_bytes > 0)
    record("bus_bytes", static_cast<double>(meter.total().bus_bytes));
  stats_.loss = meter.final_loss();
  return stats_;
}

}  // namespace warpwalk
