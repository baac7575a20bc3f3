#pragma once

#include <pybind11/pybind11.h>

namespace passgym::python {

// What a node of a cluster runs.
void BindTasks(pybind11::module_& module);

}  // namespace passgym::python
