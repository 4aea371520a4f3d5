// Never built with a sanitizer: it tells them about its fibers and barriers, and is otherwise
// unseen.
#include <sanitizer/common_interface_defs.h>
#include <sanitizer/tsan_interface.h>

#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "emulator.h"

#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber
#pragma weak __tsan_create_fiber
#pragma weak __tsan_get_current_fiber
#pragma weak __tsan_switch_to_fiber
#pragma weak __tsan_acquire
#pragma weak __tsan_release

uint3 threadIdx;
uint3 blockIdx;
uint3 blockDim;
uint3 gridDim;

namespace emulator {
namespace {

namespace context = boost::context;

constexpr std::size_t kStackBytes = 128 << 10;
constexpr unsigned kMostThreads = 1024;

enum class State : std::uint8_t { kReady, kAtBarrier, kAtCollective, kDone };

/// What the sanitizers know a stack by.
struct Identity {
  const void* bottom = nullptr;
  std::size_t bytes = 0;
  void* tsan = nullptr;
};

/// Fibers last for the process, and run one thread of each block.
struct Thread {
  context::fiber fiber;
  context::fiber scheduler;
  Identity identity;
  State state = State::kDone;
  void* data = nullptr;
  Combine combine = nullptr;
  unsigned barriers = 0;
};

struct Block {
  std::array<Thread*, kMostThreads> threads{};
  Identity host;
  const std::function<void()>* kernel = nullptr;
  char* shared = nullptr;
  std::size_t shared_bytes = 0;
  /// Addresses that stand for the start, the end, and odd and even barriers.
  std::array<char, 4> clocks{};
} block;

void release(int clock) {
  if (&__tsan_release != nullptr) __tsan_release(&block.clocks[clock]);
}

void acquire(int clock) {
  if (&__tsan_acquire != nullptr) __tsan_acquire(&block.clocks[clock]);
}

void finish_switch(void* fake_stack, bool from_host) {
  if (&__sanitizer_finish_switch_fiber == nullptr) return;
  __sanitizer_finish_switch_fiber(fake_stack, from_host ? &block.host.bottom : nullptr,
                                  from_host ? &block.host.bytes : nullptr);
}

void switch_to(context::fiber& fiber, const Identity& identity) {
  void* fake_stack = nullptr;
  if (&__sanitizer_start_switch_fiber != nullptr)
    __sanitizer_start_switch_fiber(&fake_stack, identity.bottom, identity.bytes);
  if (&__tsan_switch_to_fiber != nullptr)
    __tsan_switch_to_fiber(identity.tsan, __tsan_switch_to_fiber_no_sync);
  fiber = std::move(fiber).resume();
  finish_switch(fake_stack, &identity == &block.host);
}

void pause(State state) {
  Thread& thread = *block.threads[threadIdx.x];
  thread.state = state;
  switch_to(thread.scheduler, block.host);
}

Thread* make_thread() {
  auto* thread = new Thread;
  context::protected_fixedsize_stack allocator(kStackBytes);
  const context::stack_context stack = allocator.allocate();
  thread->identity = {static_cast<char*>(stack.sp) - stack.size, stack.size,
                      &__tsan_create_fiber != nullptr ? __tsan_create_fiber(0) : nullptr};
  const auto serve = [thread](context::fiber&& scheduler) -> context::fiber {
    finish_switch(nullptr, true);
    thread->scheduler = std::move(scheduler);
    for (;;) {
      acquire(0);
      (*block.kernel)();
      release(1);
      pause(State::kDone);
    }
  };
  thread->fiber = {std::allocator_arg, context::preallocated(stack.sp, stack.size, stack),
                   allocator, serve};
  return thread;
}

unsigned in_order(unsigned index, unsigned count) {
  return settings().reverse ? count - 1 - index : index;
}

void run_warp(unsigned warp) {
  Thread* const* lanes = block.threads.data() + std::size_t{warp} * kLanes;
  for (;;) {
    std::array<void*, kLanes> data{};
    int collecting = 0;
    for (unsigned i = 0; i < kLanes; ++i) {
      const unsigned lane = in_order(i, kLanes);
      threadIdx.x = warp * kLanes + lane;
      if (lanes[lane]->state == State::kReady) switch_to(lanes[lane]->fiber, lanes[lane]->identity);
      collecting += lanes[lane]->state == State::kAtCollective ? 1 : 0;
      data[lane] = lanes[lane]->data;
    }
    if (collecting == 0) return;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      if (collecting != kLanes || lanes[lane]->combine != lanes[0]->combine)
        fail("the lanes of a warp diverge at a collective");
      lanes[lane]->state = State::kReady;
    }
    lanes[0]->combine(data.data());
  }
}

void run_block(unsigned threads) {
  std::memset(block.shared, 0xFF, block.shared_bytes);
  release(0);
  for (unsigned waiting = threads; waiting > 0;) {
    if (waiting != threads) fail("some threads leave a block while others wait at its barrier");
    for (unsigned i = 0; i < threads; ++i) block.threads[i]->state = State::kReady;
    for (unsigned warp = 0; warp < threads / kLanes; ++warp)
      run_warp(in_order(warp, threads / kLanes));
    waiting = 0;
    for (unsigned i = 0; i < threads; ++i)
      waiting += block.threads[i]->state == State::kAtBarrier ? 1 : 0;
  }
  acquire(1);
}

}  // namespace

Settings& settings() {
  static Settings current;
  return current;
}

void fail(const char* reason) {
  std::fprintf(stderr, "emulator: %s (block %u, thread %u)\n", reason, blockIdx.x, threadIdx.x);
  std::abort();
}

void run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes,
              const std::function<void()>& kernel) {
  if (threads % kLanes != 0) fail("only whole warps are emulated");
  for (unsigned i = 0; i < threads; ++i) {
    if (block.threads[i] == nullptr) block.threads[i] = make_thread();
    block.threads[i]->barriers = 0;
  }
  const std::unique_ptr<char[]> shared(new char[shared_bytes]);
  block.shared = shared.get();
  block.shared_bytes = shared_bytes;
  block.kernel = &kernel;
  block.host.tsan = &__tsan_get_current_fiber != nullptr ? __tsan_get_current_fiber() : nullptr;
  gridDim = {blocks, 1, 1};
  blockDim = {threads, 1, 1};
  for (unsigned i = 0; i < blocks; ++i) {
    blockIdx.x = in_order(i, blocks);
    run_block(threads);
  }
}

void* shared_memory() { return block.shared; }

void check_shared(const void* address, std::size_t bytes) {
  const auto offset = static_cast<std::size_t>(static_cast<const char*>(address) - block.shared);
  if (offset % 16 != 0 || offset > block.shared_bytes || bytes > block.shared_bytes - offset) {
    fail("an access is misaligned or outside shared memory");
  }
}

void sync_block() {
  const int clock = 2 + static_cast<int>(block.threads[threadIdx.x]->barriers++ % 2);
  release(clock);
  pause(State::kAtBarrier);
  acquire(clock);
}

void warp_collective(void* data, Combine combine) {
  block.threads[threadIdx.x]->data = data;
  block.threads[threadIdx.x]->combine = combine;
  pause(State::kAtCollective);
}

}  // namespace emulator
