#pragma once

#include "listing.pb.h"

namespace passgym {

// Throws InputError if it is not an object file that LLVM can disassemble.
void ListObject(const proto::ListObject& request, proto::ObjectListing& reply);

}  // namespace passgym
