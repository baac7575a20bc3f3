// The functions of an object file, disassembled and put through LLVM's machine code analyser.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace passgym::service {

// As llvm-mca gives them for a function's instructions, taken as one block.
struct BlockFigures {
  int64_t micro_operations = 0;
  double throughput = 0;  // Its "Block RThroughput".
  int64_t latency = 0;    // Its "Total Cycles" for one iteration.
  double cycles = 0;      // The same for 100 iterations, divided by 100.
};

struct FunctionListing {
  std::string name;  // Demangled, without a return type, and unique in its object.
  std::string symbol;
  int64_t bytes = 0;
  std::vector<std::string> opcodes;    // One for each instruction. No-ops count as padding.
  std::vector<std::string> spellings;  // What else they are called, and their prefixes. A set.
  std::string assembly;
  std::optional<BlockFigures> figures;
  std::string problem;  // Why the opcodes or the figures are missing. WebAssembly has no figures.
};

struct ObjectListing {
  std::string architecture;  // Such as x86_64, aarch64 or wasm32.
  std::string cpu;           // Whose model gave the figures. Empty if there is none.
  std::vector<FunctionListing> functions;
};

}  // namespace passgym::service
