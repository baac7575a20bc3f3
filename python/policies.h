#pragma once

#include <pybind11/pybind11.h>

namespace passgym::python {

// Suggestions, and the export of networks as policies.
void BindPolicies(pybind11::module_& module);

}  // namespace passgym::python
