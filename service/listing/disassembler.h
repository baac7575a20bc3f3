// Turns a function's bytes into instructions, and those into text that an assembler takes back.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

#include "service/api/listing.h"
#include "service/listing/object_functions.h"

namespace passgym::listing {

struct Decoded {
  llvm::MCInst instruction;
  uint64_t address = 0;
  uint64_t bytes = 0;
};

class Disassembler {
 public:
  // Throws InputError if LLVM has none for the triple.
  Disassembler(const llvm::Triple& triple, const std::string& features);

  // Fills in the opcodes, spellings and assembly, or else the problem. Returns one for each opcode.
  std::vector<Decoded> List(const ObjectFunction& function, const ObjectFunctions& object,
                            service::FunctionListing& listing);

  const llvm::Triple& triple() const { return triple_; }
  const llvm::Target& target() const { return target_; }
  const llvm::MCInstrInfo& info() const { return *info_; }
  const llvm::MCRegisterInfo& registers() const { return *registers_; }

 private:
  std::vector<Decoded> Decode(const ObjectFunction& function, const ObjectFunctions& object,
                              std::string& problem) const;
  std::unique_ptr<llvm::MCInstPrinter> Printer(unsigned dialect) const;
  std::string Print(llvm::MCInstPrinter& printer, const llvm::MCInst& instruction) const;
  std::optional<uint64_t> Destination(const Decoded& decoded) const;
  llvm::MCInst Towards(llvm::MCInst jump, const std::string& symbol);

  llvm::Triple triple_;
  const llvm::Target& target_;
  std::unique_ptr<llvm::MCRegisterInfo> registers_;
  std::unique_ptr<llvm::MCAsmInfo> syntax_;
  std::unique_ptr<llvm::MCInstrInfo> info_;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis_;  // May be null.
  std::unique_ptr<llvm::MCSubtargetInfo> cpu_;
  llvm::MCContext context_;
  std::unique_ptr<llvm::MCDisassembler> decoder_;
};

}  // namespace passgym::listing
