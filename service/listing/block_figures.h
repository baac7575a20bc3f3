// What llvm-mca says of a function.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "service/listing/disassembler.h"

namespace passgym::listing {

// The first of `names` that is a processor of this architecture and has a scheduling model, or else
// the architecture's default. Null if there is neither. "native" is this machine's.
std::unique_ptr<llvm::MCSubtargetInfo> ChooseModel(const Disassembler& machine,
                                                   std::vector<std::string> names);

// Fills in the figures, or else the problem.
void Analyse(const std::vector<Decoded>& code, const Disassembler& machine,
             const llvm::MCSubtargetInfo& model, service::FunctionListing& listing);

}  // namespace passgym::listing
