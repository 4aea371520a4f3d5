#include <hwy/targets.h>

#include "cuda/backend.h"
#include "support/devices.h"

namespace warpwalk::testing {

std::vector<std::string> device_names() {
  return {"cpu", "cpu_avx512", "cpu_avx2", "cpu_portable", "gpu"};
}

std::string select_device(const std::string& name) {
  hwy::SetSupportedTargetsForTest(0);
  if (name == "gpu") return cuda::obstacle(0).empty() ? "cuda" : "";
  if (name == "cpu") return "cpu";
  const std::int64_t target = name == "cpu_avx512" ? HWY_AVX3
                              : name == "cpu_avx2" ? HWY_AVX2
                                                   : HWY_EMU128;
  if (target != HWY_EMU128 && (hwy::SupportedTargets() & target) == 0) return "";
  hwy::SetSupportedTargetsForTest(target);
  return "cpu";
}

}  // namespace warpwalk::testing
