#pragma once

#include <pybind11/pybind11.h>

namespace passgym::python {

// Listing and loading programs outside an environment.
void BindPrograms(pybind11::module_& module);

}  // namespace passgym::python
