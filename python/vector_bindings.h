#pragma once

#include <pybind11/pybind11.h>

namespace passgym::python {

// Adds the class VectorEnvironment.
void BindVectorEnvironment(pybind11::module_& module);

}  // namespace passgym::python
