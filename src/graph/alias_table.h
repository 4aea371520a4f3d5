#pragma once

#include <span>
#include <vector>

#include "common/alias.h"

namespace warpwalk {

/// Builds alias tables by Vose's method (1991), reusing its work space.
class AliasBuilder {
 public:
  /// Outcome i, named `outcomes[i]` or else i, gets a chance in proportion to `weights[i]`.
  /// Returns the sum of the weights, which must be positive.
  double build(std::span<const float> weights, const uint32_t* outcomes, AliasSlot* slots);

 private:
  std::vector<double> heights_;
  std::vector<uint32_t> short_;
  std::vector<uint32_t> tall_;
};

}  // namespace warpwalk
