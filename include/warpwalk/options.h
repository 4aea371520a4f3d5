// Each option is described once. Validation, the command line, Python and JSON all read that.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "warpwalk/cluster.h"
#include "warpwalk/collection.h"
#include "warpwalk/generate.h"
#include "warpwalk/graph.h"
#include "warpwalk/report.h"
#include "warpwalk/search.h"
#include "warpwalk/train.h"
#include "warpwalk/transe.h"

#pragma GCC visibility push(default)
namespace warpwalk {

struct Field {
  std::string name;  ///< With underscores; the flag has dashes.
  std::variant<bool*, std::optional<bool>*, std::uint32_t*, std::uint64_t*,
               std::optional<std::uint64_t>*, double*, std::optional<double>*, std::string*,
               std::vector<double>*, std::optional<std::uint32_t>*, std::optional<std::string>*>
      value;
  std::string help;
  double least = 0;
  double most = 0;                   ///< Zero for no range.
  std::vector<std::string> choices;  ///< Empty for any text.
  std::string opposite;              ///< The flag that sets an optional bool to false.
  std::string aliases;               ///< Other flags, separated by commas.
  std::string usual;                 ///< What holds when an optional value is not given.
  bool whole = false;                ///< Whether a list takes only whole numbers.

  std::string flag() const;
  /// The value as a command line would give it; empty if it is not set.
  std::string text() const;
  /// From text as a command line would give it. Throws InputError if that has the wrong type.
  void set(const std::string& text) const;
};

using Fields = std::vector<Field>;

Fields operator+(Fields first, const Fields& second);

/// Throws InputError, naming the flag.
void validate_fields(const Fields& fields);

/// The name that was most likely meant by a mistyped one; empty if none is close.
std::string likeliest(const std::string& typed, const std::vector<std::string>& names);

/// A JSON object. Unset options are null.
std::string fields_to_json(const Fields& fields);

/// Sets the fields that the JSON object has, and returns its other keys. Throws InputError for a
/// value of the wrong type.
std::vector<std::string> set_from_json(const Fields& fields, const std::string& object);

/// The fields point into `options`.
Fields fields_of(ReadOptions& options);
Fields fields_of(LabelOptions& options);
Fields fields_of(GenerateOptions& options);
Fields fields_of(RunOptions& options);
Fields fields_of(DriverOptions& options);
Fields fields_of(WalkOptions& options);
Fields fields_of(TrainOptions& options);
Fields fields_of(TripleReadOptions& options);
Fields fields_of(TransEOptions& options);
Fields fields_of(CollectionReadOptions& options);
Fields fields_of(CollectionOptions& options);
Fields fields_of(ClassifyOptions& options);
Fields fields_of(LinkOptions& options);
Fields fields_of(TuneOptions& options);
Fields fields_of(NeighborOptions& options);
Fields fields_of(ClusterOptions& options);
Fields fields_of(ReportOptions& options);

Field top_field(std::uint32_t& count);
Field threads_field(std::uint32_t& threads);

template <class Options>
void validate(Options options) {
  validate_fields(fields_of(options));
}

/// Every option that was not given, and has a usual value, gets it.
template <class Options>
Options with_defaults(Options options) {
  for (const Field& field : fields_of(options)) {
    if (!field.usual.empty() && field.text().empty()) field.set(field.usual);
  }
  return options;
}

template <class Options>
std::string settings_of(Options options) {
  return fields_to_json(fields_of(options));
}

}  // namespace warpwalk
#pragma GCC visibility pop
