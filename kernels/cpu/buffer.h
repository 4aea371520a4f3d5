#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <type_traits>

namespace warpwalk::cpu {

/// A zeroed, page-aligned array that cannot be copied. Pages cost memory only once touched, and are
/// huge where the system allows, because random access to large arrays is bound by TLB misses.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t count) {
    if (count == 0) return;
    const std::size_t bytes = count * sizeof(T);
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    madvise(pages, bytes, MADV_HUGEPAGE);
    pages_ = {static_cast<T*>(pages), Unmap{bytes, count}};
  }

  T* data() const { return pages_.get(); }
  std::size_t size() const { return pages_ ? pages_.get_deleter().count : 0; }
  T& operator[](std::size_t index) const { return data()[index]; }
  std::span<T> span() const { return {data(), size()}; }

  /// Keeps the first `count` elements, and gives the pages after them back to the system.
  void shrink(std::size_t count) {
    constexpr std::size_t kPage = 1 << 16;
    Unmap& extent = pages_.get_deleter();
    const std::size_t kept = (count * sizeof(T) / kPage + 1) * kPage;
    if (kept < extent.bytes) {
      madvise(reinterpret_cast<char*>(data()) + kept, extent.bytes - kept, MADV_DONTNEED);
    }
    extent.count = count;
  }

 private:
  struct Unmap {
    std::size_t bytes;
    std::size_t count;
    void operator()(T* pages) const { munmap(pages, bytes); }
  };
  std::unique_ptr<T, Unmap> pages_{nullptr, Unmap{0, 0}};
};

}  // namespace warpwalk::cpu
