#include "train/device.h"

#include <fmt/format.h>

#include <random>

#include "cpu/backend.h"
#include "cpu/parallel.h"
#include "cuda/backend.h"
#include "io/rows.h"
#include "train/self_check.h"

namespace warpwalk {
namespace {

constexpr double kGpuStartSeconds = 0.5;

int cuda_index(const std::string& device) {
  constexpr std::string_view kPrefix = "cuda:";
  if (device == "cuda" || device == "auto") return 0;
  const auto index =
      device.starts_with(kPrefix) ? parse_count(device.substr(kPrefix.size())) : std::nullopt;
  if (!index || *index > 1000) {
    throw InputError(
        fmt::format("--device is {}, but must be auto, cpu, cuda or cuda:N", in_quotes(device)));
  }
  return static_cast<int>(*index);
}

}  // namespace

std::shared_ptr<Backend> choose_backend(const RunOptions& options, double core_seconds,
                                        const Monitor& monitor) {
  const unsigned threads = cpu::resolve_threads(options.threads);
  std::string reason;
  if (options.device == "auto" && core_seconds / threads < kGpuStartSeconds) {
    reason = ", because the job is too small to repay starting a GPU";
  } else if (options.device != "cpu") {
    const int index = cuda_index(options.device);
    const std::string obstacle = cuda::obstacle(index);
    if (obstacle.empty()) {
      std::shared_ptr<Backend> backend = cuda::make_backend(index);
      check_against_cpu(*backend);
      monitor.note(
          fmt::format("device: {}{}", backend->name(),
                      options.device == "auto" ? ", because the job is large enough for it" : ""));
      return backend;
    }
    if (options.device != "auto")
      throw Error(fmt::format("--device {}: {}", options.device, obstacle));
    reason = ", because " + obstacle;
  }
  std::shared_ptr<Backend> backend = cpu::make_backend(threads);
  monitor.note(fmt::format("device: {}{}", backend->name(), reason));
  return backend;
}

std::uint64_t random_seed() { return std::random_device()(); }

}  // namespace warpwalk
