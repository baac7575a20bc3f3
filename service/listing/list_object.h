#pragma once

#include "listing.pb.h"

namespace passgym::service {

// Throws InputError if it is not an object file that LLVM can disassemble.
void ListObject(const proto::ListObject& request, proto::ObjectListing& reply);

}  // namespace passgym::service
