// The defaults that depend on more than the options: on the graph, or on an existing checkpoint.
#pragma once

#include <string>

#include "base/options/settings.h"

namespace warpwalk {

/// Dead ends cut walks short. Unless the number of walks is given, it rises to make up for that.
TrainOptions with_walks_for(const Graph& graph, TrainOptions options, unsigned threads,
                            const Monitor& monitor);

/// Lets a command that wrote a checkpoint under release 0.1.0, with that release's defaults, still
/// resume or replace it.
class CheckpointDefaults {
 public:
  explicit CheckpointDefaults(const DriverOptions& driver);

  /// The options as given; or if the run resumes such a checkpoint, with that release's defaults.
  TrainOptions options(const TrainOptions& given) const;
  /// The settings that decide the result, as the checkpoint is to record them.
  std::string settings(const TrainOptions& options) const;
  /// For `RunIdentity`; empty unless the run starts again over such a checkpoint.
  std::string earlier_settings(const TrainOptions& options) const;

 private:
  bool is_old_ = false;
  bool resumes_;
};

}  // namespace warpwalk
