// Zeroed pages of their own.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <memory>
#include <new>

namespace passgym::service {

inline size_t RoundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }
inline size_t WholePages(size_t bytes) { return RoundUp(bytes, getpagesize()); }

class Mapping {
 public:
  // At `wanted` if that is free. Throws std::bad_alloc.
  Mapping(size_t bytes, int protection, int sharing = MAP_PRIVATE, void* wanted = nullptr)
      : pages_(nullptr, Unmap{bytes}) {
    void* start = mmap(wanted, bytes, protection, sharing | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    pages_.reset(static_cast<char*>(start));
  }

  char* data() const { return pages_.get(); }

  void Protect(size_t offset, size_t bytes, int protection) const {
    if (mprotect(data() + offset, bytes, protection) != 0) throw std::bad_alloc();
  }

 private:
  struct Unmap {
    void operator()(char* start) const { munmap(start, bytes); }
    size_t bytes;
  };

  std::unique_ptr<char, Unmap> pages_;
};

}  // namespace passgym::service
