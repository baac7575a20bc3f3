// The single passes of the built-in action sets. Trained agents depend on their order.
//
// Left out are passes that crash or miscompile (newgvn, attributor, unify-loop-exits,
// structurizecfg, fix-irreducible, loop-bound-split), are not deterministic (normalize, gvn-sink),
// change a module's interface or behaviour (internalize, strip, lower-atomic, lower-invoke), or
// assume that the module is the whole program (norecurse-lto-inference). A few more
// keep their place but do nothing: see plan/safe_passes.cc.
#pragma once

#include <span>

namespace passgym {

struct CuratedPass {
  const char* name;  // LLVM's own only if it means the same there.
  const char* passes;
};

std::span<const CuratedPass> CuratedPasses();

}  // namespace passgym
