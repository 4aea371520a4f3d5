#include "base/memory.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/cgroup.h"
#include "common/portable.h"
#include "warpwalk/error.h"

namespace warpwalk {
namespace {

uint64_t room_under(int resource, const char* used_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return UINT64_MAX;
  return limit.rlim_cur -
         std::min<uint64_t>(limit.rlim_cur,
                            1024 * read_number("/proc/self/status", used_key).value_or(0));
}

int open_scratch(size_t bytes) {
  const int descriptor = open_unnamed_file();
  int error = errno;
  if (descriptor >= 0) {
    // Space is taken now, because a full disk under a mapping would end the process.
    error = posix_fallocate(descriptor, 0, static_cast<off_t>(bytes));
    if (error == 0) return descriptor;
    close(descriptor);
  }
  throw Error(fmt::format(
      "the graph is too large for memory, and {} cannot take it: {}; TMPDIR chooses another folder",
      std::filesystem::temp_directory_path().string(), std::generic_category().message(error)));
}

}  // namespace

uint64_t available_memory() {
  return std::min({1024 * read_number("/proc/meminfo", "MemAvailable:").value_or(UINT64_MAX / 1024),
                   ControlGroups::of_this_process().memory_room(), room_under(RLIMIT_AS, "VmSize:"),
                   room_under(RLIMIT_DATA, "VmData:")});
}

bool belongs_on_disk(std::uint64_t bytes) {
  return bytes > (8 << 20) && bytes > available_memory() / 2;
}

int open_unnamed_file() {
  std::string pattern = std::filesystem::temp_directory_path() / "warpwalk-XXXXXX";
  const int descriptor = mkostemp(pattern.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(pattern.c_str());
  return descriptor;
}

void* map_pages(size_t bytes, bool on_disk) {
  const int descriptor = on_disk ? open_scratch(bytes) : -1;
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     on_disk ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, descriptor, 0);
  if (on_disk) close(descriptor);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return pages;
}

void release_pages(void* start, size_t bytes, bool on_disk) {
  const size_t page = getpagesize();
  const size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % page;
  if (bytes < skipped + page) return;
  madvise(static_cast<char*>(start) + skipped, (bytes - skipped) / page * page,
          on_disk ? MADV_REMOVE : MADV_DONTNEED);
}

BlockMemory::~BlockMemory() {
  for (const std::span<char> region : regions_) munmap(region.data(), region.size());
}

void* BlockMemory::do_allocate(size_t bytes, size_t /*alignment*/) {
  constexpr size_t kFirstRegion = 1 << 20;
  constexpr size_t kMostDoublings = 6;
  bytes = round_up(bytes, getpagesize());
  if (bytes > unused_.size()) {
    const size_t size = std::max(bytes, kFirstRegion << std::min(regions_.size(), kMostDoublings));
    unused_ = regions_.emplace_back(static_cast<char*>(map_pages(size, on_disk_)), size);
    if (!on_disk_) madvise(unused_.data(), size, MADV_HUGEPAGE);
  }
  return std::exchange(unused_, unused_.subspan(bytes)).data();
}

void BlockMemory::do_deallocate(void* block, size_t bytes, size_t /*alignment*/) {
  release_pages(block, round_up(bytes, getpagesize()), on_disk_);
}

}  // namespace warpwalk
