#include "train/driver.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "cpu/parallel.h"
#include "io/formats.h"
#include "options/fields.h"
#include "train/device.h"

namespace warpwalk {
namespace {

constexpr uint64_t kCurvePoints = 20;

void check_combination(const DriverOptions& options) {
  if (options.resume && options.checkpoint.empty()) throw InputError("--resume needs --checkpoint");
  if (options.checkpoint_every != DriverOptions().checkpoint_every && options.checkpoint.empty()) {
    throw InputError("--checkpoint-every needs --checkpoint");
  }
  if (options.freeze && options.init.empty()) throw InputError("--freeze needs --init");
  std::error_code ignored;
  if (std::filesystem::equivalent(options.init, options.checkpoint, ignored)) {
    throw InputError(
        "--init and --checkpoint are one file, so a stopped run would lose the old model; save "
        "under another name");
  }
}

/// The settings that decide the result, but that are not the model's own.
std::string driver_settings(const DriverOptions& options) {
  std::string start;
  if (!options.init.empty()) {
    Checksum checksum;
    for (const std::string& file : list_files({&options.init, 1})) {
      if (std::filesystem::is_regular_file(file))
        checksum.add(bytes_of<const char>(map_file(file)));
    }
    start = checksum.hex();
  }
  return fmt::format(R"({{"deterministic": {}, "freeze": {}, "init": "{}"}})",
                     options.deterministic, options.freeze, start);
}

/// Turns tallies into progress reports and the run's final figures.
class Meter {
 public:
  Meter(const Job& job, uint64_t first_step, const Monitor& monitor)
      : job_(job), first_step_(first_step), monitor_(monitor) {}

  void add(const Tally& tally, uint64_t step) {
    if (!std::isfinite(tally.loss))
      throw Error("the loss is no longer finite; lower --learning-rate");
    total_ += tally;
    recent_ += tally;
    if (tally.loss_weight > 0) curve_[(step - 1) / divide_up(job_.steps, kCurvePoints)] += tally;
    if (step > job_.steps - job_.steps / 10 - 1) ending_ += tally;
    if (step < job_.steps && since_report_.seconds() < kReportSeconds) return;
    since_report_.lap();
    if (recent_.loss_weight > 0) loss_ = recent_.loss / recent_.loss_weight;
    recent_ = {};
    if (!monitor_.on_progress || step == first_step_) return;
    const double seconds = watch_.seconds();
    monitor_.on_progress(
        {static_cast<double>(step) / static_cast<double>(job_.steps),
         seconds * static_cast<double>(job_.steps - step) / static_cast<double>(step - first_step_),
         static_cast<double>(total_.items) / seconds, job_.unit, loss_});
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

  const Job& job_;
  uint64_t first_step_;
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

Driver::Driver(const DriverOptions& options, const std::string& model, const std::string& settings,
               const std::function<std::string()>& fingerprint, double core_seconds,
               const Monitor& monitor)
    : options_(options), monitor_(monitor) {
  validate(options);
  check_combination(options);
  if (!options.checkpoint.empty()) {
    checkpoint_.emplace(
        options,
        RunIdentity{model, merge_settings(settings, driver_settings(options)), fingerprint()});
  }
  stats_.seed = saved() != nullptr ? saved()->position().seed
                : options.seed     ? *options.seed
                                   : random_seed();
  if (!options.seed) monitor.note(fmt::format("seed: {}", stats_.seed));
  // The choice of device changes the bytes, so an exact repeat must not make it by the thread
  // count.
  backend_ = choose_backend(
      options, options.deterministic ? core_seconds * threads() / 4 : core_seconds, monitor);
  stats_.device = backend_->name();
  options_.seed = stats_.seed;
  options_.threads = threads();
  stats_.settings = merge_settings(settings, settings_of(options_));
}

unsigned Driver::threads() const { return cpu::resolve_threads(options_.threads); }

NamedTable Driver::make_table(std::string name, const Names& rows, uint32_t dimensions,
                              TableStart start) const {
  return {std::move(name), rows, backend_->make_table(rows.size(), dimensions, start)};
}

void Driver::save(const Job& job, uint64_t step) {
  if (!checkpoint_) return;
  const Stopwatch watch;
  std::vector<TensorSource> tensors;
  Metadata metadata;
  job.describe(tensors, metadata);
  metadata["loss_curve"] = nlohmann::json(stats_.loss_curve).dump();
  checkpoint_->save(job.tables, std::move(tensors), std::move(metadata), {seed(), step, job.steps});
  saving_seconds_ += watch.seconds();
}

RunStats Driver::run(const Job& job) {
  uint64_t step = 0;
  const bool resumed = saved() != nullptr;
  if (resumed) {
    step = saved()->position().step;
    if (saved()->position().steps != job.steps || step > job.steps)
      saved()->fail("cannot resume: its run has another length");
    checkpoint_->restore(job.tables);
    monitor_.note(step == job.steps ? "the checkpoint's run has finished"
                                    : fmt::format("resuming at {}%", 100 * step / job.steps));
  }
  record("first_step", static_cast<double>(step));
  const bool already_saved = resumed && step == job.steps;
  stats_.seconds.emplace_back("prepare", phase_.lap());

  Meter meter(job, step, monitor_);
  Stopwatch since_save;
  // A short run takes smaller batches, so that it too has a loss curve.
  const uint64_t batch_steps = std::clamp<uint64_t>(
      divide_up(job.steps, kCurvePoints), divide_up(job.batch_steps, 16), job.batch_steps);
  while (step < job.steps) {
    const auto count = static_cast<uint32_t>(
        std::min<uint64_t>({batch_steps, job.steps - step, job.period - step % job.period}));
    Tally tally = job.advance(step, count, {rate_at(job, step), rate_at(job, step + count)});
    step += count;
    if ((step % job.period == 0 || step == job.steps) && job.after_period) {
      tally += job.finish();
      if (!job.after_period(step)) step = job.steps;
    }
    const bool stop = monitor_.should_stop && monitor_.should_stop();
    const bool due = stop || (checkpoint_ && since_save.seconds() >= options_.checkpoint_every);
    if (due || step == job.steps) tally += job.finish();
    meter.add(tally, step);
    stats_.loss_curve = meter.curve();
    if (due && (stop || step < job.steps)) {
      save(job, step);
      since_save.lap();
    }
    if (stop) throw Interrupted();
  }
  if (!already_saved) save(job, step);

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
