#include "service/passes/profile.h"

#include <array>
#include <format>

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/ProfileData/InstrProfWriter.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Instrumentation/PGOInstrumentation.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "service/api/profile.h"
#include "service/passes/parameters.h"

namespace passgym::service {
namespace {

// O_WRONLY | O_APPEND on Linux. Where it means something else, the write goes to no file.
constexpr int kAppend = 02001;

// What LLVM's instrumentation put into one function.
struct Probes {
  llvm::Function* function = nullptr;
  std::string profile_name;
  uint64_t flow_hash = 0;
  size_t counters = 0;
  std::vector<llvm::InstrProfIncrementInst*> increments;
  std::vector<llvm::InstrProfValueProfileInst*> value_sites;

  uint32_t Id() const { return llvm::xxh3_64bits(function->getName()) ^ flow_hash; }
};

// With analyses of its own, since the module may be a copy that the caller's must not remember.
std::vector<Probes> AddProbes(llvm::Module& module) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::PGOInstrumentationGen().run(module, modules);

  std::vector<Probes> all;
  for (llvm::Function& function : module) {
    Probes probes{.function = &function};
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* site = llvm::dyn_cast<llvm::InstrProfValueProfileInst>(&instruction)) {
        probes.value_sites.push_back(site);
      } else if (auto* increment = llvm::dyn_cast<llvm::InstrProfIncrementInst>(&instruction)) {
        probes.increments.push_back(increment);
        probes.flow_hash = increment->getHash()->getZExtValue();
        probes.counters = increment->getNumCounters()->getZExtValue();
      }
    }
    probes.profile_name = llvm::getIRPGOFuncName(function);
    if (probes.counters > 0) all.push_back(std::move(probes));
  }
  return all;
}

std::vector<llvm::Argument*> ArgumentsToWatch(llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  if (back_edges.empty() || !IsPlainName(function.getName())) return {};
  std::vector<llvm::Argument*> watched;
  for (llvm::Argument& argument : function.args()) {
    const llvm::Type* type = argument.getType();
    if (type->isIntegerTy() && type->getIntegerBitWidth() <= 64) watched.push_back(&argument);
  }
  return watched;
}

// The numbers that a run leaves behind.
class Tally {
 public:
  Tally(llvm::Module& module, size_t size)
      : number_(llvm::Type::getInt64Ty(module.getContext())),
        numbers_(new llvm::GlobalVariable(
            module, llvm::ArrayType::get(number_, size), /*isConstant=*/false,
            llvm::GlobalValue::InternalLinkage,
            llvm::Constant::getNullValue(llvm::ArrayType::get(number_, size)), "passgym.tally")) {}

  void Add(llvm::IRBuilder<>& builder, size_t index, llvm::Value* amount) const {
    builder.CreateStore(builder.CreateAdd(Load(builder, index), amount), At(builder, index));
  }

  // One step of Boyer and Moore's majority vote, on a value and its lead.
  void Vote(llvm::IRBuilder<>& builder, size_t index, llvm::Value* argument) const {
    llvm::Value* value = builder.CreateSExt(builder.CreateFreeze(argument), number_);
    llvm::Value* vacant = builder.CreateIsNull(Load(builder, index + 1));
    llvm::Value* leader = builder.CreateSelect(vacant, value, Load(builder, index));
    builder.CreateStore(leader, At(builder, index));
    Add(builder, index + 1,
        builder.CreateSelect(builder.CreateICmpEQ(leader, value), builder.getInt64(1),
                             builder.getInt64(-1)));
  }

  void WriteAtExit(std::string legend, const std::string& label, const std::string& path) const {
    llvm::Module& module = *numbers_->getParent();
    const llvm::DataLayout& layout = module.getDataLayout();
    llvm::IRBuilder<> builder(module.getContext());
    llvm::Function* writer =
        llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
                               llvm::GlobalValue::InternalLinkage, "passgym.write", module);
    builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", writer));
    llvm::IntegerType* size = builder.getIntPtrTy(layout);
    const auto call = [&](const char* name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> args) {
      const auto types = llvm::map_to_vector(args, std::mem_fn(&llvm::Value::getType));
      return builder.CreateCall(
          module.getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)), args);
    };
    const auto bytes = [&](const llvm::GlobalVariable* part) {
      return layout.getTypeAllocSize(part->getValueType()).getFixedValue();
    };

    llvm::Value* fd = builder.getInt32(kProfileFd);
    llvm::Value* opened = nullptr;
    if (!label.empty()) {
      legend = std::format("{}{} {}\n{}", kProfileMark, label, legend.size() + 1 + bytes(numbers_),
                           legend);
      opened = call("open", builder.getInt32Ty(),
                    {builder.CreateGlobalString(path), builder.getInt32(kAppend)});
      fd = builder.CreateSelect(builder.CreateIsNeg(opened), builder.getInt32(2), opened);
    }
    // One write, so that the records of processes that end together stay whole.
    llvm::SmallVector<llvm::Constant*> fields;
    for (llvm::GlobalVariable* part : {builder.CreateGlobalString(legend), numbers_})
      fields.append({part, llvm::ConstantInt::get(size, bytes(part))});
    llvm::Constant* parts = llvm::ConstantStruct::getAnon(fields);
    call("writev", size,
         {fd,
          new llvm::GlobalVariable(module, parts->getType(), /*isConstant=*/true,
                                   llvm::GlobalValue::PrivateLinkage, parts, "passgym.parts"),
          builder.getInt32(2)});
    if (!label.empty()) call("close", builder.getInt32Ty(), {opened});
    builder.CreateRetVoid();
    llvm::appendToGlobalDtors(module, writer, /*Priority=*/65535);
  }

 private:
  llvm::Value* At(llvm::IRBuilder<>& builder, size_t index) const {
    return builder.CreateConstGEP1_64(number_, numbers_, index);
  }
  llvm::Value* Load(llvm::IRBuilder<>& builder, size_t index) const {
    return builder.CreateLoad(number_, At(builder, index));
  }

  llvm::Type* number_;
  llvm::GlobalVariable* numbers_;
};

}  // namespace

std::optional<InstrumentPass> InstrumentPass::Parse(llvm::StringRef parameters) {
  const auto [label, hex] = parameters.split(';');
  InstrumentPass pass{.label = label.str()};
  const bool is_whole = llvm::tryGetFromHex(hex, pass.path) && label.empty() == hex.empty() &&
                        pass.path.find('\0') == std::string::npos;
  if (!pass.path.empty()) pass.path.append("/").append(kProfileName);
  return is_whole ? std::optional(pass) : std::nullopt;
}

llvm::PreservedAnalyses InstrumentPass::run(llvm::Module& module,
                                            llvm::ModuleAnalysisManager& /*analyses*/) const {
  const std::vector<Probes> all = AddProbes(module);
  size_t size = 0;
  for (const Probes& probes : all) {
    size += probes.counters + 1 + 2 * ArgumentsToWatch(*probes.function).size();
  }
  const Tally tally(module, size);
  std::string legend;
  size_t next = 0;
  for (const Probes& probes : all) {
    llvm::Function& function = *probes.function;
    function.removeFnAttr(llvm::Attribute::Memory);
    for (llvm::Instruction* site : probes.value_sites) site->eraseFromParent();
    for (llvm::InstrProfIncrementInst* increment : probes.increments) {
      llvm::IRBuilder<> builder(increment);
      tally.Add(builder, next + increment->getIndex()->getZExtValue(), increment->getStep());
      increment->eraseFromParent();
    }
    next += probes.counters;

    llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    tally.Add(builder, next++, builder.getInt64(1));
    const std::vector<llvm::Argument*> watched = ArgumentsToWatch(function);
    legend += std::format("{} {} {}", probes.Id(), probes.counters,
                          watched.empty() ? "-" : function.getName().str());
    for (llvm::Argument* argument : watched) {
      legend += std::format(" {}", argument->getArgNo());
      tally.Vote(builder, std::exchange(next, next + 2), argument);
    }
    legend += '\n';
  }
  tally.WriteAtExit(legend, label, path);
  return llvm::PreservedAnalyses::none();
}

std::optional<ProfilePass> ProfilePass::Parse(llvm::StringRef parameters) {
  ProfilePass pass;
  for (const llvm::StringRef record : Pieces(parameters, ';')) {
    const auto [name, numbers] = record.split('=');
    uint32_t id = 0;
    if (name.getAsInteger(16, id)) return std::nullopt;
    for (const llvm::StringRef number : Pieces(numbers, ':')) {
      if (number.getAsInteger(10, pass.counts[id].emplace_back())) return std::nullopt;
    }
  }
  return pass;
}

llvm::PreservedAnalyses ProfilePass::run(llvm::Module& module,
                                         llvm::ModuleAnalysisManager& analyses) const {
  if (module.getProfileSummary(/*IsCS=*/false) != nullptr) return llvm::PreservedAnalyses::all();
  llvm::InstrProfWriter writer;
  llvm::cantFail(writer.mergeProfileKind(llvm::InstrProfKind::IRInstrumentation));
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  const std::vector<Probes> all = AddProbes(*copy);
  for (const Probes& probes : all) {
    const auto found = counts.find(probes.Id());
    if (found == counts.end() || found->second.size() != probes.counters) continue;
    llvm::NamedInstrProfRecord record(probes.profile_name, probes.flow_hash, found->second);
    std::array<uint32_t, llvm::IPVK_Last + 1> sites{};
    for (const llvm::InstrProfValueProfileInst* site : probes.value_sites) {
      const auto kind = static_cast<uint32_t>(site->getValueKind()->getZExtValue());
      record.addValueData(kind, sites.at(kind)++, {}, nullptr);
    }
    writer.addRecord(std::move(record), llvm::consumeError);
  }
  if (writer.getProfileData().empty()) return llvm::PreservedAnalyses::all();

  const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->addFile("/profile", 0, writer.writeBuffer());
  llvm::PGOInstrumentationUse("/profile", "", /*IsCS=*/false, files).run(module, analyses);
  // Nothing can invalidate the summary, which an earlier pass may have found to be missing.
  if (auto* summary = analyses.getCachedResult<llvm::ProfileSummaryAnalysis>(module)) {
    summary->refresh();
  }
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
