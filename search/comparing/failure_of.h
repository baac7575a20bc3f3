#pragma once

#include <functional>
#include <string>

#include "service/api/failure.h"

namespace passgym::search {

// Why `work` failed, if a program or a pipeline is to blame. Empty if it did not fail.
inline std::string FailureOf(const std::function<void()>& work) {
  try {
    work();
  } catch (const base::InputError& error) {
    return error.what();
  } catch (const service::CompilerFailure& error) {
    return error.failure().Summary();
  }
  return "";
}

}  // namespace passgym::search
