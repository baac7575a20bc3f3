// Finds the functions in an object file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <llvm/Object/ObjectFile.h>

namespace passgym::listing {

struct ObjectFunction {
  std::string name;  // As in FunctionListing.
  std::string symbol;
  int64_t bytes = 0;
  llvm::ArrayRef<uint8_t> code;
  uint64_t section = 0;
  uint64_t address = 0;  // Of the code, in its section.
  bool is_thumb = false;
};

class ObjectFunctions {
 public:
  explicit ObjectFunctions(const llvm::object::ObjectFile& file);

  // In the order of their addresses.
  const std::vector<ObjectFunction>& all() const { return functions_; }

  // The symbol that the linker fills in within these bytes, or null. It is empty for constants
  // and other places that only the compiler named.
  const std::string* Relocated(uint64_t section, uint64_t address, uint64_t bytes) const;

  // The symbol of the function that starts there, or null.
  const std::string* StartingAt(uint64_t section, uint64_t address) const;

  // Where code begins again, if there is data at this address: Arm keeps constants among its code.
  std::optional<uint64_t> EndOfData(uint64_t section, uint64_t address) const;

 private:
  using Place = std::pair<uint64_t, uint64_t>;  // A section and an address in it.

  void FindFunctions(const llvm::object::ObjectFile& file);
  void FindData(const llvm::object::ObjectFile& file);
  void FindRelocations(const llvm::object::ObjectFile& file);

  std::vector<ObjectFunction> functions_;
  std::map<Place, std::string> starts_;
  std::map<Place, std::string> relocations_;
  std::map<Place, bool> is_data_from_;
};

}  // namespace passgym::listing
