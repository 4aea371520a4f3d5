#include "base/files/whole_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <vector>

#include "base/buffer.h"
#include "base/files/ledger.h"
#include "base/parallel.h"

namespace warpwalk {
namespace {

class PlainFile {
 public:
  explicit PlainFile(const std::string& path) {
    declare_read(path);
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) refuse_file(path, errno);
    if (!S_ISREG(status.st_mode)) throw InputError(path + ": this is not a plain file");
    descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor_ < 0) refuse_file(path, errno);
    size_ = lseek(descriptor_, 0, SEEK_END);
    if (size_ > 0) return;
    close(descriptor_);
    throw InputError(path + ": the file is empty");
  }
  PlainFile(const PlainFile&) = delete;
  PlainFile& operator=(const PlainFile&) = delete;
  ~PlainFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  size_t size() const { return size_; }

 private:
  int descriptor_ = -1;
  off_t size_ = 0;
};

}  // namespace

Array<char> map_file(const std::string& path) {
  const PlainFile file(path);
  const size_t size = file.size();
  void* pages = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (pages == MAP_FAILED) refuse_file(path, errno);
  return {{static_cast<const char*>(pages), size},
          std::shared_ptr<void>(pages, [size](void* start) { munmap(start, size); })};
}

Array<char> copy_file(const std::string& path) {
  constexpr uint64_t kPieceBytes = 8 << 20;
  const PlainFile file(path);
  Buffer<char> bytes(file.size(), belongs_on_disk(file.size()));
  const auto read_piece = [&](uint64_t at, uint64_t end, unsigned) {
    while (at < end) {
      const ssize_t got = pread(file.descriptor(), &bytes[at], end - at, static_cast<off_t>(at));
      if (got < 0) refuse_file(path, errno);
      if (got == 0) throw InputError(path + ": the file was cut short while it was read");
      at += got;
      count_done("bytes", static_cast<double>(got));
    }
  };
  parallel_for(std::min(resolve_threads(0), 4U), file.size(), kPieceBytes, read_piece);
  return Array<char>::adopt(std::move(bytes));
}

Array<char> copy_file(Input& input) {
  if (input.is_plain_file()) return copy_file(input.path());
  const std::string_view bytes = input.peek(std::string_view::npos);
  return Array<char>::adopt(std::vector(bytes.begin(), bytes.end()));
}

}  // namespace warpwalk
