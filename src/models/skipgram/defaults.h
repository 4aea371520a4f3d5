// The defaults that depend on more than the options: on the graph, or on an existing checkpoint.
#pragma once

#include <functional>
#include <string>

#include "base/options/settings.h"

namespace warpwalk {

/// Dead ends cut walks short. Unless the number of walks is given, it rises to make up for that,
/// but not past `most_walks`.
TrainOptions with_walks_for(const Graph& graph, TrainOptions options, uint32_t most_walks,
                            unsigned threads, const Monitor& monitor);

/// Lets a command that wrote a checkpoint under release 0.1.0, with that release's defaults, still
/// resume or replace it.
class CheckpointDefaults {
 public:
  /// `fingerprint` is as for Driver.
  CheckpointDefaults(const TrainOptions& given, const DriverOptions& driver,
                     const std::function<std::string()>& fingerprint);

  /// The options as given; or if the run resumes such a checkpoint, with that release's defaults.
  const TrainOptions& options() const { return options_; }
  /// The settings that decide the result, as the checkpoint is to record them.
  std::string settings(const TrainOptions& options) const;
  /// For `RunIdentity`; an empty object unless the run starts again over such a checkpoint.
  const std::string& earlier_settings() const { return earlier_settings_; }

 private:
  TrainOptions options_;
  bool resumes_old_ = false;
  std::string earlier_settings_ = "{}";
};

}  // namespace warpwalk
