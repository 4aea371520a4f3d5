#include "cli/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <utility>

#include "io/output.h"

namespace warpwalk::cli {
namespace {

constexpr int kSignalStatus = 128;
constexpr double kTerminalSeconds = 0.2;
constexpr double kLogSeconds = 5;

std::atomic<int> caught_signal = 0;
std::atomic<bool> stops_cleanly = false;
bool progress_line_open = false;

/// Schedulers and `timeout` may send SIGTERM twice, so only a second Ctrl-C gives up the save.
void on_signal(int signal) {
  const bool repeated =
      caught_signal.exchange(signal) != 0 && signal == SIGINT && isatty(STDIN_FILENO) != 0;
  if (!stops_cleanly || repeated) _exit(kSignalStatus + signal);
}

std::string clock_text(double seconds) {
  const auto whole = static_cast<std::uint64_t>(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// A closed or full standard error must not end the run.
void say(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

void handle_signals() {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  std::signal(SIGXFSZ, SIG_IGN);
}

void finish_cleanly() { stops_cleanly = true; }

int interrupted_status() { return kSignalStatus + caught_signal; }

void end_progress_line() {
  if (std::exchange(progress_line_open, false)) say("\r\033[K");
}

void Console::add_to(const Command& command, bool with_stats) {
  command.add_fields({{"quiet", &quiet, "Print errors only"}});
  if (with_stats)
    command.add_fields(
        {{"stats", &stats_path, "Write settings, times, speed and memory here, as JSON"}});
}

Monitor Console::monitor() const {
  Monitor monitor;
  monitor.should_stop = [] { return caught_signal != 0; };
  if (quiet) return monitor;
  monitor.on_note = [](std::string_view text) {
    end_progress_line();
    say(fmt::format("{}\n", text));
  };
  monitor.on_progress = [terminal = isatty(STDERR_FILENO) != 0,
                         shown = Stopwatch()](const Progress& now) mutable {
    if (now.fraction < 1 && shown.seconds() < (terminal ? kTerminalSeconds : kLogSeconds)) return;
    shown.lap();
    end_progress_line();
    say(fmt::format("{:5.1f}%  {:.2f} M {}/s{}  {} left{}", 100 * now.fraction,
                    now.items_per_second / 1e6, now.unit,
                    now.loss > 0 ? fmt::format("  loss {:.3f}", now.loss) : "",
                    clock_text(now.seconds_left), terminal ? "" : "\n"));
    progress_line_open = terminal;
  };
  return monitor;
}

void Console::check_stats() const {
  if (!stats_path.empty()) Output::check(stats_path);
}

void Console::report(RunStats stats) const {
  stats.seconds.insert(stats.seconds.end(), phases_.begin(), phases_.end());
  stats.seconds.emplace_back("total", whole_.seconds());
  if (!stats_path.empty()) write_file(stats_path, to_json(stats));
  monitor().note(fmt::format("done: {} {} in {:.2f} s", stats.items, stats.unit, whole_.seconds()));
}

}  // namespace warpwalk::cli
