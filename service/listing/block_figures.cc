#include "service/listing/block_figures.h"

#include <algorithm>
#include <format>

#include <llvm/MCA/Support.h>
#include <llvm/TargetParser/Host.h>

#include "service/cycles/analyser.h"

namespace passgym::listing {
namespace {

constexpr size_t kIterations = 100;  // As llvm-mca does by default.
constexpr size_t kMostAnalysed = 20'000;

// Fixed, so that a history does not depend on the machine that recorded it.
std::string DefaultModel(const llvm::Triple& triple) {
  if (triple.isX86()) return "skylake-avx512";
  return triple.isAArch64() ? "neoverse-n1" : "";
}

double Throughput(const cycles::Instructions& instructions, const llvm::MCSchedModel& model,
                  unsigned micro_operations) {
  llvm::SmallVector<uint64_t> masks(model.getNumProcResourceKinds());
  llvm::mca::computeProcResourceMasks(model, masks);
  llvm::SmallVector<unsigned> usage(masks.size());
  for (const auto& instruction : instructions) {
    for (const auto& [mask, use] : instruction->getDesc().Resources) {
      if (use.size() > 0) usage[std::ranges::find(masks, mask) - masks.begin()] += use.size();
    }
  }
  return llvm::mca::computeBlockRThroughput(model, model.IssueWidth, micro_operations, usage);
}

}  // namespace

std::unique_ptr<llvm::MCSubtargetInfo> ChooseModel(const Disassembler& machine,
                                                   std::vector<std::string> names) {
  const auto create = [&](const std::string& name) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        machine.target().createMCSubtargetInfo(machine.triple(), name, ""));
  };
  const auto generic = create("");
  names.push_back(DefaultModel(machine.triple()));
  for (std::string& name : names) {
    if (name == "native") name = llvm::sys::getHostCPUName();
    if (!generic->isCPUStringValid(name)) continue;
    if (auto model = create(name); model->getSchedModel().hasInstrSchedModel()) return model;
  }
  return nullptr;
}

void Analyse(const std::vector<Decoded>& code, const Disassembler& machine,
             const llvm::MCSubtargetInfo& model, service::FunctionListing& listing) {
  if (code.empty()) return;
  if (code.size() > kMostAnalysed) {
    listing.problem = std::format("it has over {} instructions", kMostAnalysed);
    return;
  }
  cycles::Analyser analyser(machine.target(), machine.info(), machine.registers(), model);
  cycles::Instructions instructions;
  unsigned micro_operations = 0;
  for (const auto& [decoded, opcode] : llvm::zip(code, listing.opcodes)) {
    if (instructions.emplace_back(analyser.Build(decoded.instruction)) == nullptr) {
      listing.problem = std::format("the model of {} has no {}", model.getCPU().str(), opcode);
      return;
    }
    micro_operations += instructions.back()->getDesc().NumMicroOps;
  }
  const std::optional<unsigned> once = analyser.Run(instructions, 1);
  const std::optional<unsigned> repeated = analyser.Run(instructions, kIterations);
  if (!once || !repeated) {
    listing.problem = "the analyser gave up on it";
    return;
  }
  listing.figures = {micro_operations,
                     Throughput(instructions, model.getSchedModel(), micro_operations), *once,
                     static_cast<double>(*repeated) / kIterations};
}

}  // namespace passgym::listing
