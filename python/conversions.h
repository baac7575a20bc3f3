// The core's values as Python objects. Hold the GIL.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include "env/observation.h"

namespace passgym {

// Compilers quote source lines, which may be in any encoding.
inline pybind11::str Text(std::string_view bytes) {
  return pybind11::bytes(bytes).attr("decode")("utf-8", "backslashreplace");
}

// Visits an Observation.
struct ToPython {
  template <typename Number>
  pybind11::object operator()(const std::vector<Number>& values) const {
    return pybind11::array_t<Number>(std::ssize(values), values.data());
  }
  pybind11::object operator()(const std::string& text) const { return Text(text); }
  pybind11::object operator()(const Bytes& bytes) const { return pybind11::bytes(bytes.data); }
};

inline pybind11::dict Describe(const Failure& failure) {
  using pybind11::arg;
  return pybind11::dict(arg("kind") = failure.KindName(), arg("message") = Text(failure.message),
                        arg("step") = failure.step, arg("reproducer") = Text(failure.reproducer));
}

}  // namespace passgym
