#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "warpwalk/error.h"

namespace warpwalk {

struct Progress {
  double fraction = 0;  ///< Of the whole run, from 0 to 1.
  double seconds_left = 0;
  double items_per_second = 0;
  std::string_view unit;  ///< What an item is, in the plural.
  double loss = 0;        ///< Per pair or triple, over the latest sample.
};

/// How a caller follows long work. Every member is optional, and is called on the calling thread.
struct Monitor {
  std::function<void(std::string_view)> on_note;  ///< What was decided, merged or dropped.
  std::function<void(const Progress&)> on_progress;
  std::function<bool()> should_stop;  ///< Once true, the work throws Interrupted.

  void note(std::string_view text) const {
    if (on_note) on_note(text);
  }
  void check_stop() const {
    if (should_stop && should_stop()) throw Interrupted();
  }
};

}  // namespace warpwalk
