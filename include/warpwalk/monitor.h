#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "warpwalk/error.h"

#pragma GCC visibility push(default)
namespace warpwalk {

/// A call may go through several phases, such as reading and training, which each go from 0 to 1.
/// Training always reports. Another phase reports once it has lasted half a second.
struct Progress {
  double fraction = 0;  ///< Of the phase, from 0 to 1. It stays 0 while the end is not known.
  double seconds_left = 0;
  double items_per_second = 0;
  std::string_view unit;  ///< What an item is, in the plural; empty if nothing is counted.
  double loss = 0;        ///< Per pair or triple, over the latest sample.
  std::string_view phase;
  double seconds = 0;  ///< Since the phase began.
};

/// One line for people to read, such as "training  41.0%  4.20 M tokens/s  0:01:30 left".
std::string to_text(const Progress& progress);

/// How a caller follows long work. Every member is optional, and is called on the calling thread.
struct Monitor {
  std::function<void(std::string_view)> on_note;  ///< What was decided, merged or dropped.
  std::function<void(const Progress&)> on_progress;
  std::function<bool()> should_stop;  ///< Once true, the work throws Interrupted.
  /// What was decided that may well not be what the caller meant. If unset, `on_note` gets it.
  std::function<void(std::string_view)> on_warning;

  void warn(std::string_view text) const { on_warning ? on_warning(text) : note(text); }
  void note(std::string_view text) const {
    if (on_note) on_note(text);
  }
  void check_stop() const {
    if (should_stop && should_stop()) throw Interrupted();
  }
};

/// Lets the monitor's `should_stop` also end those calls in `work` that take no monitor.
void run_stoppably(const Monitor& monitor, const std::function<void()>& work);

}  // namespace warpwalk
#pragma GCC visibility pop
