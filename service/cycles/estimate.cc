#include "service/cycles/estimate.h"

#include <algorithm>
#include <cmath>
#include <format>

#include <llvm/CodeGen/TargetSubtargetInfo.h>

#include "base/errors.h"
#include "service/compiler/owned_module.h"
#include "service/cycles/function_cost.h"
#include "service/cycles/machine_code.h"
#include "service/cycles/profile.h"

namespace passgym::service {
namespace {

using cycles::Entry;
using cycles::FunctionProfile;
using cycles::Profile;

constexpr double kLibraryBytesPerCycle = 32;
// The rest of the surprises follow a pattern that a predictor learns.
constexpr double kMispredictedShare = 0.5;

OwnedModule Load(std::string_view bitcode, const llvm::TargetMachine& machine) {
  OwnedModule module(bitcode, "module");
  module->setTargetTriple(machine.getTargetTriple());
  module->setDataLayout(machine.createDataLayout());
  return module;
}

Entry EntryOf(const llvm::Module& module, const AssumedCall& call) {
  llvm::Function* function = module.getFunction(call.function);
  if (function == nullptr || function->isDeclarationForLinker()) {
    throw base::InputError("the program does not define the function " + call.function);
  }
  Entry entry{function, cycles::Constants(function->arg_size())};
  for (const auto& [position, value] : call.arguments) {
    if (position >= function->arg_size() || !function->getArg(position)->getType()->isIntegerTy()) {
      throw base::InputError(
          std::format("{} has no integer argument at position {}", call.function, position));
    }
    const unsigned bits = function->getArg(position)->getType()->getIntegerBitWidth();
    entry.arguments[position] = llvm::ConstantInt::get(
        module.getContext(), llvm::APInt(64, static_cast<uint64_t>(value)).sextOrTrunc(bits));
  }
  return entry;
}

std::vector<Entry> DefaultEntries(llvm::Module& module) {
  std::vector<Entry> entries;
  for (llvm::Function& function : module) {
    // An inline function counts where it is called: a pass may drop its body once it is inlined.
    if (function.isDeclaration() || function.isDiscardableIfUnused()) continue;
    Entry entry{&function, cycles::Constants(function.arg_size())};
    if (function.getName() == "main") return {entry};
    entries.push_back(std::move(entry));
  }
  return entries;
}

void RequireModel(const llvm::Function& function, const llvm::TargetMachine& machine) {
  const llvm::TargetSubtargetInfo* cpu = machine.getSubtargetImpl(function);
  if (cpu != nullptr && cpu->getSchedModel().hasInstrSchedModel()) return;
  const llvm::StringRef name = cpu != nullptr ? cpu->getTuneCPU() : "";
  throw base::InputError(std::format(
      "cannot estimate cycles: LLVM has no scheduling model for the {} CPU of {}; give -mcpu or "
      "-march to name one that it has a model for",
      name.empty() ? "default" : name.str(), machine.getTargetTriple().str()));
}

double Price(std::string_view bitcode, llvm::TargetMachine& machine, const Profile& profile) {
  const OwnedModule module = Load(bitcode, machine);
  std::map<const llvm::Function*, const FunctionProfile*> reached;
  for (auto [position, function] : llvm::enumerate(*module)) {
    const auto found = profile.find(position);
    if (found != profile.end()) {
      RequireModel(function, machine);
      cycles::ApplyProfile(found->second, function);
      reached[&function] = &found->second;
    } else if (!function.isDeclaration() && !function.hasAddressTaken()) {
      function.setLinkage(llvm::GlobalValue::AvailableExternallyLinkage);  // No code is made.
      function.setComdat(nullptr);
    }
  }
  if (reached.empty()) return 1;

  double total = 0;
  cycles::VisitMachineCode(
      module, machine,
      [&](const llvm::MachineFunction& function, const cycles::EmittedBlocks& blocks) {
        const auto found = reached.find(&function.getFunction());
        if (found == reached.end()) return;
        const FunctionProfile& counts = *found->second;
        for (const cycles::RegionCost& region : cycles::PriceRegions(function, blocks)) {
          total += counts.calls * region.iterations * region.cycles;
        }
        total += counts.surprises * kMispredictedShare *
                 function.getSubtarget().getSchedModel().MispredictPenalty;
        total += counts.library_bytes / kLibraryBytesPerCycle;
      });
  return std::max(total, 1.0);
}

}  // namespace

double EstimateCycles(std::string_view bitcode, llvm::TargetMachine& machine,
                      std::span<const AssumedCall> calls) {
  const OwnedModule walked = Load(bitcode, machine);
  const auto price = [&](const std::vector<Entry>& entries) {
    return Price(bitcode, machine, cycles::InferProfile(*walked, machine, entries));
  };
  if (calls.empty()) return price(DefaultEntries(*walked));
  double mean = 1;
  for (const AssumedCall& call : calls) {
    mean *= std::pow(price({EntryOf(*walked, call)}), 1.0 / static_cast<double>(calls.size()));
  }
  return mean;
}

}  // namespace passgym::service
