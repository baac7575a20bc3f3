// A weak copy of `Scale` from this file would lose to the other file's.
// flags: -DWIDE
#include "scale.h"

unsigned Run(unsigned n) { return Scale(n) + Scale(Scale(n + 1)) * Scale(n * 3) + Scale(n ^ 9); }
