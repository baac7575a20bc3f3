#include "service/listing/object_functions.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <ranges>
#include <tuple>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/SymbolSize.h>
#include <llvm/Object/Wasm.h>

namespace passgym::listing {
namespace {

namespace object = llvm::object;

std::string SymbolName(const object::SymbolRef& symbol) {
  llvm::StringRef name = llvm::expectedToOptional(symbol.getName()).value_or("");
  if (symbol.getObject()->isMachO()) name.consume_front("_");
  return name.str();
}

// The suffix of a clone stays, as in "f(int).cold".
std::string ReadableName(const std::string& symbol) {
  const size_t dot = std::min(symbol.find('.'), symbol.size());
  const std::string mangled = symbol.substr(0, dot);
  llvm::ItaniumPartialDemangler demangler;
  if (!symbol.starts_with("_Z") || demangler.partialDemangle(mangled.c_str())) return symbol;
  const auto take = [](char* text) {
    const std::unique_ptr<char, decltype(&std::free)> owner(text, &std::free);
    return std::string(text != nullptr ? text : "");
  };
  const std::string whole = take(demangler.finishDemangle(nullptr, nullptr));
  const size_t start = whole.find(take(demangler.getFunctionName(nullptr, nullptr)) + "(");
  return whole.substr(start == std::string::npos ? 0 : start) + symbol.substr(dot);
}

// A function's size and its local variables come ahead of its code.
void SetWasmCode(const object::WasmObjectFile& file, const object::SymbolRef& symbol,
                 ObjectFunction& function) {
  const uint32_t index = file.getWasmSymbol(symbol).Info.ElementIndex;
  const llvm::wasm::WasmFunction& body = file.functions()[index - file.getNumImportedFunctions()];
  function.bytes = body.Size;
  function.code = body.Body;
  function.address = body.CodeSectionOffset + body.Size - body.Body.size();
}

}  // namespace

ObjectFunctions::ObjectFunctions(const object::ObjectFile& file) {
  FindFunctions(file);
  FindData(file);
  FindRelocations(file);
}

void ObjectFunctions::FindFunctions(const object::ObjectFile& file) {
  std::map<std::tuple<Place, std::string>, ObjectFunction> found;
  for (const auto& [symbol, size] : object::computeSymbolSizes(file)) {
    if (symbol.getObject() == nullptr ||
        llvm::expectedToOptional(symbol.getType()) != object::SymbolRef::ST_Function)
      continue;
    const uint32_t flags = llvm::expectedToOptional(symbol.getFlags()).value_or(0);
    const auto section = llvm::expectedToOptional(symbol.getSection());
    const std::string name = SymbolName(symbol);
    if (!section || *section == file.section_end() || (flags & symbol.SF_Undefined) != 0 ||
        (file.isMachO() && name.starts_with("ltmp")))
      continue;
    ObjectFunction function{.name = ReadableName(name),
                            .symbol = name,
                            .bytes = static_cast<int64_t>(size),
                            .section = (*section)->getIndex(),
                            .is_thumb = (flags & symbol.SF_Thumb) != 0};
    if (const auto* wasm = llvm::dyn_cast<object::WasmObjectFile>(&file)) {
      SetWasmCode(*wasm, symbol, function);
    } else {
      function.address = llvm::cantFail(symbol.getAddress()) - (*section)->getAddress();
      function.code = llvm::arrayRefFromStringRef(
          llvm::cantFail((*section)->getContents()).substr(function.address, size));
    }
    const Place place(function.section, function.address);
    starts_.try_emplace(place, name);
    // A constructor's two symbols are one function.
    found.try_emplace({place, function.name}, function);
  }
  // A destructor's are two. The first symbol in the alphabet keeps the plain name.
  std::map<std::string, std::string> owners;
  for (const ObjectFunction& function : std::views::values(found)) {
    std::string& owner = owners.try_emplace(function.name, function.symbol).first->second;
    owner = std::min(owner, function.symbol);
  }
  for (ObjectFunction& function : std::views::values(found)) {
    if (owners[function.name] != function.symbol)
      function.name += std::format(" [{}]", function.symbol);
    functions_.push_back(std::move(function));
  }
}

void ObjectFunctions::FindData(const object::ObjectFile& file) {
  for (const object::SymbolRef& symbol : file.symbols()) {
    const std::string name = SymbolName(symbol);
    const auto section = llvm::expectedToOptional(symbol.getSection());
    if (file.isELF() && name.starts_with('$') && section && *section != file.section_end())
      is_data_from_[{(*section)->getIndex(), llvm::cantFail(symbol.getAddress())}] =
          name.starts_with("$d");
  }
}

std::optional<uint64_t> ObjectFunctions::EndOfData(uint64_t section, uint64_t address) const {
  const auto mark = is_data_from_.find({section, address});
  if (mark == is_data_from_.end() || !mark->second) return std::nullopt;
  const auto next = std::next(mark);
  return next != is_data_from_.end() && next->first.first == section ? next->first.second
                                                                     : UINT64_MAX;
}

void ObjectFunctions::FindRelocations(const object::ObjectFile& file) {
  for (const object::SectionRef& table : file.sections()) {
    const auto section = llvm::expectedToOptional(table.getRelocatedSection());
    if (!section || *section == file.section_end() || !(*section)->isText()) continue;
    for (const object::RelocationRef& relocation : table.relocations()) {
      std::string& name = relocations_[{(*section)->getIndex(), relocation.getOffset()}];
      const auto symbol = relocation.getSymbol();
      if (symbol == file.symbol_end() || !name.empty()) continue;
      name = SymbolName(*symbol);
      if (name.starts_with('.') || name.starts_with("lCPI")) name.clear();
    }
  }
}

const std::string* ObjectFunctions::Relocated(uint64_t section, uint64_t address,
                                              uint64_t bytes) const {
  const auto found = relocations_.lower_bound({section, address});
  const bool is_within =
      found != relocations_.end() && found->first < Place(section, address + bytes);
  return is_within ? &found->second : nullptr;
}

const std::string* ObjectFunctions::StartingAt(uint64_t section, uint64_t address) const {
  const auto found = starts_.find({section, address});
  return found != starts_.end() ? &found->second : nullptr;
}

}  // namespace passgym::listing
