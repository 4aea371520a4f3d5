// One test body for every back end. A test program links either the real or the emulated list.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "common/backend.h"

namespace warpwalk::testing {

std::vector<std::string> device_names();

/// Sets the named device up, and returns its --device; empty if this machine does not have it.
std::string select_device(const std::string& name);

class DeviceTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  void TearDown() override { select_device("cpu"); }

  const std::string& device() const { return device_; }
  bool emulated() const { return GetParam().starts_with("emulator"); }
  Backend& backend() const { return *backend_; }

 private:
  std::string device_;
  std::unique_ptr<Backend> backend_;
};

}  // namespace warpwalk::testing

#define RUN_ON_EVERY_DEVICE(Suite)                                                            \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::ValuesIn(warpwalk::testing::device_names()), \
                           [](const auto& test) { return test.param; })
