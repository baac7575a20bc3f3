#pragma once

#include "service/api/function_list.h"
#include "service/compiler/fingerprint.h"

namespace passgym {

FunctionList ListFunctions(const Fingerprint& fingerprint);

}  // namespace passgym
