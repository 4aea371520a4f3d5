#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

namespace warpwalk {

/// What this process may still take: the least that the system, its cgroup and its limits allow.
std::uint64_t available_memory();

/// Whether a copy of this size should be kept under TMPDIR, to leave the memory to the work itself.
bool belongs_on_disk(std::uint64_t bytes);

/// A descriptor for a new file under TMPDIR that has no name; negative, with errno set, on failure.
int open_unnamed_file();

/// Maps zeroed pages. With `on_disk` they are an unnamed file under TMPDIR, which the system pages
/// in and out, so that they can exceed the memory. Throws std::bad_alloc, or Error for a full disk.
void* map_pages(std::size_t bytes, bool on_disk);
/// Gives back the whole pages within a mapped range.
void release_pages(void* start, std::size_t bytes, bool on_disk);

/// Memory for many large blocks. Unlike the heap's, it returns to the system as each one is freed.
class BlockMemory final : public std::pmr::memory_resource {
 public:
  explicit BlockMemory(bool on_disk) : on_disk_(on_disk) {}
  BlockMemory(const BlockMemory&) = delete;
  BlockMemory& operator=(const BlockMemory&) = delete;
  ~BlockMemory() override;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  bool on_disk_;
  std::vector<std::span<char>> regions_;
  std::span<char> unused_;
};

}  // namespace warpwalk
