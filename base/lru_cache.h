// A map that stays under a size in bytes by forgetting what was used least recently.
#pragma once

#include <cstddef>
#include <list>
#include <unordered_map>
#include <utility>

#include "base/digest.h"

namespace passgym::base {

template <typename Value>
class LruCache {
 public:
  explicit LruCache(size_t capacity) : capacity_(capacity) {}

  // Null if absent. Valid until the next Put or Erase.
  const Value* Find(const Digest& key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return &found->second->value;
  }

  // `heap_bytes` is what the value owns beyond its own size.
  void Put(const Digest& key, Value value, size_t heap_bytes) {
    Erase(key);
    const size_t bytes = heap_bytes + sizeof(Entry) + kBookkeepingBytes;
    if (bytes > capacity_) return;
    while (bytes_ + bytes > capacity_) Erase(entries_.back().key);
    entries_.push_front({key, std::move(value), bytes});
    index_.emplace(key, entries_.begin());
    bytes_ += bytes;
  }

  void Erase(Digest key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return;
    bytes_ -= found->second->bytes;
    entries_.erase(found->second);
    index_.erase(found);
  }

  size_t bytes() const { return bytes_; }
  size_t capacity() const { return capacity_; }

 private:
  struct Entry {
    Digest key;
    Value value;
    size_t bytes;
  };
  // List links, a hash node with its bucket, and the allocator's headers.
  static constexpr size_t kBookkeepingBytes = 112;

  size_t capacity_;
  size_t bytes_ = 0;
  std::list<Entry> entries_;
  std::unordered_map<Digest, typename std::list<Entry>::iterator, Digest::Hash> index_;
};

}  // namespace passgym::base
