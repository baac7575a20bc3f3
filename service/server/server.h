// Answers the requests of service.proto.
#pragma once

#include "service/api/failure.h"
#include "service/proto/wire.h"

namespace passgym::service {

// Returns once the client has gone.
void Serve(Channel& channel);

void SendFailure(Channel& channel, const Failure& failure, bool exiting);

}  // namespace passgym::service
