// Enough to rebuild a module exactly: its bitcode, and what bitcode loses.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <llvm/IR/Module.h>

namespace passgym::service {

// The counter with which a module makes a taken name unique (.str.1, .str.2).
uint32_t& NameCounter(llvm::Module& module);

struct Snapshot {
  // Passes add attributes to the declarations of intrinsics, and the reader resets them.
  struct IntrinsicAttribute {
    std::string function;
    unsigned index;
    llvm::Attribute::AttrKind kind;
    uint64_t value;
  };

  static Snapshot Of(llvm::Module& module, std::string bitcode);

  // `module` has just been read from the bitcode.
  void Complete(llvm::Module& module) const;

  size_t HeapBytes() const;

  std::string bitcode;
  uint32_t name_counter = 0;
  std::vector<IntrinsicAttribute> intrinsic_attributes;
  bool has_profile_summary = false;  // See PassRunner::Run.
};

}  // namespace passgym::service
