#pragma once

#include <pybind11/pybind11.h>

namespace passgym::python {

// Strategies written in Python, and the benchmark of strategies.
void BindStrategies(pybind11::module_& module);

}  // namespace passgym::python
