// KernelCall and MainCall to and from their messages.
#pragma once

#include "call.pb.h"
#include "service/api/kernel_call.h"
#include "service/api/main_call.h"

namespace passgym::service {

void ToProto(const KernelCall& call, proto::KernelCall* message);
void ToProto(const MainCall& call, proto::MainCall* message);
KernelCall FromProto(const proto::KernelCall& message);
MainCall FromProto(const proto::MainCall& message);

}  // namespace passgym::service
