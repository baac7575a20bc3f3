// A value that belongs to one process. A forked child gets a new one and never touches the one it
// inherited, whose locks another thread may have held at the fork.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <utility>

namespace passgym::base {

// How many forks lie between the first process and this one. Cheaper than getpid.
int ForkDepth();

template <typename Value>
class PerProcess {
 public:
  explicit PerProcess(std::function<Value()> make) : make_(std::move(make)), slot_(NewSlot()) {}
  PerProcess(const PerProcess&) = delete;
  PerProcess& operator=(const PerProcess&) = delete;
  ~PerProcess() {
    if (slot_.load()->depth == ForkDepth()) delete slot_.load();
  }

  Value* operator->() {
    Slot* slot = slot_.load();
    if (slot->depth != ForkDepth()) {
      std::unique_ptr<Slot> fresh(NewSlot());
      if (slot_.compare_exchange_strong(slot, fresh.get())) slot = fresh.release();
    }
    return &slot->value;
  }

 private:
  struct Slot {
    int depth;
    Value value;
  };

  Slot* NewSlot() const { return new Slot{ForkDepth(), make_()}; }

  std::function<Value()> make_;
  std::atomic<Slot*> slot_;
};

}  // namespace passgym::base
