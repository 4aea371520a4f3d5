// That the emulator stops what hardware would, and what only a second device can show.
#include "prelude.h"
// The prelude comes first, as it does for the kernels.

#include <gtest/gtest.h>

#include <vector>

#include "cuda/backend.h"
#include "cuda/runtime.cuh"
#include "support/files.h"

namespace warpwalk::testing {
namespace {

using cuda::launch;
using cuda::Stream;

void write_one(int* place) { *place = 1; }

void run(void (*kernel)(int*), int* argument, size_t shared_bytes = 0) {
  const Stream stream;
  launch(kernel, {1, 64, shared_bytes}, stream, "testing", argument);
}

TEST(Emulator, StopsAHostPointer) {
  std::vector<int> host(1);
  EXPECT_DEATH(run(write_one, host.data()), "host pointer");
}

TEST(Emulator, StopsTheHostFromTouchingDeviceMemory) {
  const cuda::DeviceArray<int> array(1, "a test");
  EXPECT_DEATH(*static_cast<volatile int*>(array.data()) = 1, "");
}

TEST(Emulator, StopsABarrierThatSomeThreadsMiss) {
  const auto kernel = [](int*) {
    if (threadIdx.x < 32) __syncthreads();
  };
  EXPECT_DEATH(run(kernel, nullptr), "barrier");
}

TEST(Emulator, StopsAShuffleThatSomeLanesMiss) {
  const auto kernel = [](int*) {
    if (threadIdx.x % 2 == 0) __shfl_sync(cuda::kWholeWarp, 1, 0);
  };
  EXPECT_DEATH(run(kernel, nullptr), "diverge");
}

TEST(Emulator, LargeSharedMemoryMustBeAskedFor) {
  EXPECT_THROW(run(write_one, nullptr, 60'000), Error);
}

TEST(EmulatorGpu, OutOfMemoryNamesItsPurpose) {
  EXPECT_THAT([] { cuda::make_backend(0)->make_table(1 << 24, 128, {}); },
              ::testing::ThrowsMessage<Error>(
                  ::testing::ContainsRegex("8590 MB for a table.*out of memory")));
}

}  // namespace
}  // namespace warpwalk::testing
