#pragma once

#include "base/process.h"

namespace passgym::cli {

// From now on the first Ctrl-C is only noted. A second ends the program at once.
void CatchInterrupt();

bool WasInterrupted();

// While it is kept, Ctrl-C only makes it throw.
base::Heartbeat ThrowOnCtrlC();

}  // namespace passgym::cli
