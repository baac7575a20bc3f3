#pragma once

#include <string_view>

#include "service/api/linked_functions.h"

namespace passgym::listing {

// Of an ELF file. None if it is stripped. Throws InputError.
service::LinkedFunctions FunctionsOfLinkedFile(std::string_view content);

}  // namespace passgym::listing
