// What passgym throws. Trouble caused by a pass is a Failure (service/api/failure.h) instead.
#pragma once

#include <stdexcept>

namespace passgym::base {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A bad file, flag, name or call. The message names it and the cause.
class InputError : public Error {
 public:
  using Error::Error;
};

// A missing or mismatched part of the installation, such as clang or the service.
class ToolchainError : public Error {
 public:
  using Error::Error;
};

}  // namespace passgym::base
