#include "support/devices.h"

#include "cpu/backend.h"
#include "cuda/backend.h"

namespace warpwalk::testing {

void DeviceTest::SetUp() {
  device_ = select_device(GetParam());
  if (device_.empty()) GTEST_SKIP() << "this machine has no " << GetParam();
  backend_ = device_ == "cpu" ? cpu::make_backend(2) : cuda::make_backend(0);
}

}  // namespace warpwalk::testing
