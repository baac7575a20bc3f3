// FunctionListing to and from its message.
#pragma once

#include "listing.pb.h"
#include "service/api/listing.h"

namespace passgym::service {

void ToProto(const FunctionListing& listing, proto::FunctionListing* message);
FunctionListing FromProto(const proto::FunctionListing& message);

}  // namespace passgym::service
