#pragma once

namespace passgym {

// From now on the first Ctrl-C is only noted. A second ends the program at once.
void CatchInterrupt();

bool WasInterrupted();

}  // namespace passgym
