#include "support/devices.h"

#include "emulator.h"

namespace warpwalk::testing {

std::vector<std::string> device_names() { return {"emulator", "emulator_reversed_t4"}; }

std::string select_device(const std::string& name) {
  emulator::settings() = {};
  if (name == "emulator_reversed_t4")
    emulator::settings() = {.reverse = true, .shared_bytes_per_block = 65'536};
  return "cuda";
}

}  // namespace warpwalk::testing
