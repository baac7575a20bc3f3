#include "base/per_process.h"

#include <pthread.h>

namespace passgym::base {
namespace {

int fork_depth = 0;
[[maybe_unused]] const int kCountForks = pthread_atfork(nullptr, nullptr, [] { ++fork_depth; });

}  // namespace

int ForkDepth() { return fork_depth; }

}  // namespace passgym::base
