#include "service/compiler/function_sizes.h"

#include <optional>
#include <set>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Mangler.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Object/SymbolSize.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "plan/function_names.h"
#include "service/compiler/codegen.h"
#include "service/passes/contract/functions.h"

namespace passgym::service {
namespace {

using llvm::expectedToOptional;
using llvm::object::ObjectFile;
using llvm::object::SectionRef;
using llvm::object::SymbolRef;

// Bytes besides code, by the index of the function's section.
struct Extra {
  uint64_t unwind = 0;
  uint64_t data = 0;
  uint64_t relaxed = 0;  // Bytes of code that the linker is likely to remove.
};
using Extras = std::map<uint64_t, Extra>;

void KeepOnly(llvm::Module& module, const std::set<std::string>& names) {
  std::set<const llvm::GlobalObject*> needed;
  for (const llvm::GlobalAlias& alias : module.aliases()) needed.insert(alias.getAliaseeObject());
  for (const llvm::GlobalIFunc& ifunc : module.ifuncs()) needed.insert(ifunc.getResolverFunction());
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || needed.contains(&function) ||
        names.contains(plan::PipelineName(function.getName()))) {
      continue;
    }
    function.deleteBody();
    function.setComdat(nullptr);
  }
}

std::optional<SectionRef> SectionOf(const SymbolRef& symbol) {
  const auto section = expectedToOptional(symbol.getSection());
  if (!section || *section == symbol.getObject()->section_end()) return std::nullopt;
  return **section;
}

// `address` is where the entry names its function. The last entry has more padding than the others.
uint64_t UnwindEntrySize(const SectionRef& table, uint64_t address) {
  constexpr uint64_t kHeader = 8;
  const llvm::StringRef entry = llvm::cantFail(table.getContents()).substr(address - kHeader);
  const uint32_t length = llvm::support::endian::read32(
      entry.data(),
      table.getObject()->isLittleEndian() ? llvm::endianness::little : llvm::endianness::big);
  constexpr size_t kShortest = 17;
  return llvm::alignTo(std::max(entry.take_front(4 + length).rtrim('\0').size(), kShortest), 4);
}

// Nothing for what other code may need as well: strings, variables and exported constants.
uint64_t DataSize(const SymbolRef& symbol, const llvm::object::ELFSectionRef& section) {
  constexpr uint64_t kNotOurs =
      llvm::ELF::SHF_STRINGS | llvm::ELF::SHF_WRITE | llvm::ELF::SHF_EXECINSTR;
  if ((section.getFlags() & kNotOurs) != 0 ||
      llvm::object::ELFSymbolRef(symbol).getBinding() != llvm::ELF::STB_LOCAL) {
    return 0;
  }
  const bool is_pool = (section.getFlags() & llvm::ELF::SHF_MERGE) != 0;
  return is_pool ? section.getAlignment().value() : section.getSize();
}

void AddExtras(const SectionRef& relocations, const SectionRef& section, Extras& extras) {
  const bool is_unwind_table = expectedToOptional(section.getName()) == ".eh_frame";
  const bool is_risc_v = llvm::is_contained({llvm::Triple::riscv32, llvm::Triple::riscv64},
                                            section.getObject()->getArch());
  std::set<SymbolRef> seen;
  for (const llvm::object::RelocationRef& relocation : relocations.relocations()) {
    // Of a call's two instructions on RISC-V, one is enough for a program of up to a megabyte.
    if (is_risc_v && relocation.getType() == llvm::ELF::R_RISCV_CALL_PLT)
      extras[section.getIndex()].relaxed += 4;
    const auto symbol = relocation.getSymbol();
    if (symbol == section.getObject()->symbol_end() || !seen.insert(*symbol).second) continue;
    const std::optional<SectionRef> target = SectionOf(*symbol);
    if (target && is_unwind_table && target->isText()) {
      extras[target->getIndex()].unwind += UnwindEntrySize(section, relocation.getOffset());
    } else if (target && section.isText()) {
      extras[section.getIndex()].data += DataSize(*symbol, *target);
    }
  }
}

// The mean gap before a function that is aligned for speed. An alignment up to 4 may be that of
// every instruction, which leaves no gap.
uint64_t LikelyPadding(const SectionRef& section) {
  const uint64_t alignment = section.getAlignment().value();
  return section.getObject()->isELF() && alignment > 4 ? (alignment / 2) - 1 : 0;
}

// By symbol.
FunctionSizes SizesIn(const ObjectFile& file, bool is_linked) {
  Extras extras;
  for (const SectionRef& relocations : file.sections()) {
    const auto section = expectedToOptional(relocations.getRelocatedSection());
    if (file.isELF() && section && *section != file.section_end())
      AddExtras(relocations, **section, extras);
  }
  FunctionSizes sizes;
  for (const auto& [symbol, size] : llvm::object::computeSymbolSizes(file)) {
    if (symbol.getObject() == nullptr ||
        expectedToOptional(symbol.getType()) != SymbolRef::ST_Function)
      continue;
    const std::optional<SectionRef> section = SectionOf(symbol);
    if (!section) continue;
    const std::string name = expectedToOptional(symbol.getName()).value_or("").str();
    const auto [unwind, data, relaxed] = extras[section->getIndex()];
    sizes.all[name] = static_cast<double>(size + unwind + data + LikelyPadding(*section) -
                                          (is_linked ? relaxed : 0));
    sizes.unwind[name] = static_cast<double>(unwind);
  }
  return sizes;
}

// A function pays for all outlined code, so at most one may have any.
FunctionSizes SizesOf(llvm::Module& module, const std::set<std::string>& names,
                      llvm::TargetMachine& machine) {
  std::map<std::string, std::string> symbols;
  for (const llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    llvm::raw_string_ostream symbol(symbols[plan::PipelineName(function.getName())]);
    llvm::Mangler().getNameWithPrefix(symbol, &function, /*CannotUsePrivateLabel=*/false);
  }
  const std::string object = GenerateObject(module, machine);
  FunctionSizes by_symbol =
      SizesIn(*llvm::cantFail(ObjectFile::createObjectFile({llvm::StringRef(object), "object"})),
              IsLinked(module));
  double outlined = 0;
  for (const auto& [symbol, bytes] : by_symbol.all) {
    if (symbol.starts_with("OUTLINED_FUNCTION_")) outlined += bytes;
  }
  FunctionSizes sizes;
  for (const std::string& name : names) {
    sizes.all[name] = by_symbol.all[symbols[name]] + outlined;
    sizes.unwind[name] = by_symbol.unwind[symbols[name]];
  }
  return sizes;
}

// With the variables that it names.
std::unique_ptr<llvm::Module> Alone(const llvm::Function& function) {
  llvm::SmallPtrSet<const llvm::Value*, 16> kept = {&function};
  for (const llvm::Instruction& instruction : instructions(function)) {
    for (const llvm::Value* operand : instruction.operand_values()) {
      const llvm::Value* object = operand->stripInBoundsConstantOffsets();
      if (llvm::isa<llvm::GlobalVariable>(object)) kept.insert(object);
    }
  }
  // A variable may hold the address of a label, which can be copied only with its function.
  for (const llvm::Function& other : *function.getParent()) {
    if (llvm::any_of(other, std::mem_fn(&llvm::BasicBlock::hasAddressTaken))) kept.insert(&other);
  }
  llvm::ValueToValueMapTy copies;
  auto alone = llvm::CloneModule(*function.getParent(), copies,
                                 [&](const auto* symbol) { return kept.contains(symbol); });
  KeepOnly(*alone, {plan::PipelineName(function.getName())});
  return alone;
}

// These back ends outline by default, and a large function has many repeats of its own. Its size
// without them would mislead a search.
bool IsPricedWithOutliner(const llvm::Function& function) {
  constexpr unsigned kFewestInstructions = 400;
  const llvm::Module& module = *function.getParent();
  return IsLinked(module) &&
         (module.getTargetTriple().isThumb() || module.getTargetTriple().isRISCV()) &&
         function.hasMinSize() && function.getInstructionCount() >= kFewestInstructions;
}

}  // namespace

FunctionSizes GenerateFunctionSizes(llvm::Module& module, const std::vector<std::string>& names,
                                    llvm::TargetMachine& machine) {
  const llvm::scope_exit restore(
      [&machine, options = machine.Options] { machine.Options = options; });
  machine.Options.FunctionSections = machine.Options.DataSections = true;
  std::set<std::string> others(names.begin(), names.end());
  KeepOnly(module, others);
  llvm::StripDebugInfo(module);
  FunctionSizes sizes;
  const auto add = [&](FunctionSizes more) {
    sizes.all.merge(more.all);
    sizes.unwind.merge(more.unwind);
  };
  for (const llvm::Function& function : module) {
    const std::string name = plan::PipelineName(function.getName());
    if (!others.contains(name) || !IsPricedWithOutliner(function)) continue;
    add(SizesOf(*Alone(function), {name}, machine));
    others.erase(name);
  }
  KeepOnly(module, others);
  // Or else a function's size would depend on which others are priced with it.
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) function.addFnAttr("nooutline");
  }
  add(SizesOf(module, others, machine));
  return sizes;
}

}  // namespace passgym::service
