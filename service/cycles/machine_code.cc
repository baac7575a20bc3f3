#include "service/cycles/machine_code.h"

#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/TargetRegistry.h>

#include "service/api/failure.h"
#include "service/compiler/codegen.h"

namespace passgym::cycles {
namespace {

using Visitor = std::function<void(const llvm::MachineFunction&, const EmittedBlocks&)>;

struct Recording {
  const llvm::MachineInstr* source = nullptr;
  EmittedBlocks blocks;
};

// Keeps instructions and drops everything else.
class RecordingStreamer final : public llvm::MCStreamer {
 public:
  RecordingStreamer(llvm::MCContext& context, Recording& recording)
      : MCStreamer(context), recording_(recording) {}

  void emitInstruction(const llvm::MCInst& instruction, const llvm::MCSubtargetInfo&) override {
    const llvm::MachineInstr* source = recording_.source;
    if (source == nullptr) return;
    recording_.blocks[source->getParent()->getNumber()].push_back({instruction, source});
  }

  // The base class has no default for these, or one that aborts.
  bool emitSymbolAttribute(llvm::MCSymbol*, llvm::MCSymbolAttr) override { return true; }
  void emitCommonSymbol(llvm::MCSymbol*, uint64_t, llvm::Align) override {}
  void emitRawTextImpl(llvm::StringRef) override {}
  void emitSubsectionsViaSymbols() override {}
  void emitZerofill(llvm::MCSection*, llvm::MCSymbol*, uint64_t, llvm::Align,
                    llvm::SMLoc) override {}
  void beginCOFFSymbolDef(const llvm::MCSymbol*) override {}
  void emitCOFFSymbolStorageClass(int) override {}
  void emitCOFFSymbolType(int) override {}
  void endCOFFSymbolDef() override {}
  void emitXCOFFSymbolLinkageWithVisibility(llvm::MCSymbol*, llvm::MCSymbolAttr,
                                            llvm::MCSymbolAttr) override {}

 private:
  Recording& recording_;
};

// Tells the streamer what the printer is at.
class Tracker final : public llvm::AsmPrinterHandler {
 public:
  Tracker(Recording& recording, const Visitor& visit) : recording_(recording), visit_(visit) {}

  void beginFunction(const llvm::MachineFunction* function) override {
    recording_.blocks.assign(function->getNumBlockIDs(), {});
  }
  void beginInstruction(const llvm::MachineInstr* source) override { recording_.source = source; }
  void endInstruction() override { recording_.source = nullptr; }
  void endFunction(const llvm::MachineFunction* function) override {
    visit_(*function, recording_.blocks);
  }
  void endModule() override {}

 private:
  Recording& recording_;
  const Visitor& visit_;
};

}  // namespace

void VisitMachineCode(const service::OwnedModule& module, llvm::TargetMachine& machine,
                      const Visitor& visit) {
  const llvm::Triple& triple = machine.getTargetTriple();
  const auto fail = [&] {
    return service::CompilerFailure(
        {service::Failure::Kind::kFatalError, triple.str() + " has no machine code"});
  };

  Recording recording;
  llvm::legacy::PassManager passes;
  service::AddTargetAnalyses(passes, machine);
  llvm::TargetPassConfig* config = machine.createPassConfig(passes);
  if (config == nullptr) throw fail();
  config->setDisableVerify(true);
  passes.add(config);
  auto* module_info = new llvm::MachineModuleInfoWrapperPass(&machine);
  passes.add(module_info);
  if (config->addISelPasses()) throw fail();
  config->addMachinePasses();
  config->setInitialized();

  auto streamer =
      std::make_unique<RecordingStreamer>(module_info->getMMI().getContext(), recording);
  machine.getTarget().createNullTargetStreamer(*streamer);  // The streamer owns it.
  llvm::AsmPrinter* printer = machine.getTarget().createAsmPrinter(machine, std::move(streamer));
  if (printer == nullptr) throw fail();
  printer->addAsmPrinterHandler(std::make_unique<Tracker>(recording, visit));
  passes.add(printer);
  passes.add(llvm::createFreeMachineFunctionPass());
  passes.run(*module);
  module.CheckDiagnostics();
}

}  // namespace passgym::cycles
