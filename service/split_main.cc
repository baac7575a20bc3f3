// passgym-split [STEM] reads bitcode from standard input. Alone, it prints the number of
// instructions. With STEM it writes modules as datasets/modules.h describes, and prints a line for
// each: its shape, and what its file's name has after STEM.

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/StructuralHash.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace passgym::service {
namespace {

// In unoptimised instructions. A function that only passes its arguments on has about 20.
constexpr unsigned kSmallestModule = 50;
constexpr unsigned kLargestWholeFile = 1000;
constexpr unsigned kLargestWithCallees = 5000;

// A larger table would be most of its module's size, and no pipeline can shrink it.
constexpr uint64_t kLargestKeptConstantBytes = 256;
constexpr size_t kLongestFileName = 120;

using Functions = llvm::SetVector<const llvm::Function*>;

const llvm::ExitOnError kExitOnError("passgym-split: ");

// Static and inline functions, which vanish once every call to them is inlined.
bool IsLocal(const llvm::Function& function) {
  return !function.isDeclaration() && function.isDiscardableIfUnused();
}

// `root`, and the local functions that it calls, nearest first. Adds those that do not fit to
// `roots`.
Functions WithCallees(const llvm::Function& root, Functions& roots) {
  Functions kept;
  kept.insert(&root);
  unsigned size = root.getInstructionCount();
  for (size_t i = 0; i < kept.size(); ++i) {
    for (const llvm::Instruction& instruction : llvm::instructions(*kept[i])) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee == nullptr || !IsLocal(*callee) || kept.contains(callee)) continue;
      const unsigned more = callee->getInstructionCount();
      if (more < kSmallestModule || size + more <= kLargestWithCallees) {
        kept.insert(callee);
        size += more;
      } else if (!callee->hasAvailableExternallyLinkage()) {
        roots.insert(callee);
      }
    }
  }
  return kept;
}

// Variables become declarations, or passes would conclude that nothing else reads or writes them.
bool IsSmallLocalConstant(const llvm::GlobalValue& global) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  return variable != nullptr && variable->isConstant() && variable->hasLocalLinkage() &&
         global.getDataLayout().getTypeAllocSize(variable->getValueType()) <=
             kLargestKeptConstantBytes;
}

void EraseUnused(llvm::Module& module, const llvm::Function& root) {
  for (bool erased = true; erased;) {
    erased = false;
    for (llvm::GlobalObject& global : llvm::make_early_inc_range(module.global_objects())) {
      global.removeDeadConstantUsers();
      if (&global == &root || !global.use_empty()) continue;
      global.eraseFromParent();
      erased = true;
    }
  }
}

std::unique_ptr<llvm::Module> Extract(const Functions& kept) {
  llvm::ValueToValueMapTy copies;
  std::unique_ptr<llvm::Module> module =
      llvm::CloneModule(*kept.front()->getParent(), copies, [&](const llvm::GlobalValue* global) {
        return kept.contains(llvm::dyn_cast<llvm::Function>(global)) ||
               IsSmallLocalConstant(*global);
      });
  auto& root = *llvm::cast<llvm::Function>(copies[kept.front()]);
  root.setLinkage(llvm::GlobalValue::ExternalLinkage);
  root.setComdat(nullptr);
  EraseUnused(*module, root);
  return module;
}

void Write(const llvm::Module& module, const std::string& stem, const std::string& suffix) {
  if (module.getInstructionCount() < kSmallestModule) return;
  if (llvm::verifyModule(module, &llvm::errs())) {
    kExitOnError(llvm::createStringError("invalid IR in " + stem + suffix));
  }
  llvm::stable_hash shape = 0;
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration()) shape += llvm::StructuralHash(function);
  }
  std::filesystem::create_directories(std::filesystem::path(stem + suffix).parent_path());
  kExitOnError(llvm::writeToOutput(stem + suffix, [&](llvm::raw_ostream& out) {
    llvm::WriteBitcodeToFile(module, out);
    return llvm::Error::success();
  }));
  llvm::outs() << shape << ' ' << suffix << '\n';
}

void WriteFunctions(const llvm::Module& module, const std::string& stem) {
  Functions roots;
  for (const llvm::Function& function : module) {
    if (function.isDeclarationForLinker()) continue;
    if (!IsLocal(function) || function.hasAddressTaken()) roots.insert(&function);
  }
  std::set<std::string> names;
  for (size_t i = 0; i < roots.size(); ++i) {
    std::string name = roots[i]->getName().take_front(kLongestFileName).str();
    std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
    if (!names.insert(name).second) name += "-" + std::to_string(i);
    Write(*Extract(WithCallees(*roots[i], roots)), stem, "/" + name + ".bc");
  }
}

}  // namespace
}  // namespace passgym::service

int main(int argc, char** argv) try {
  using passgym::service::kExitOnError;
  llvm::LLVMContext context;
  const auto input = kExitOnError(llvm::errorOrToExpected(llvm::MemoryBuffer::getSTDIN()));
  const auto module = kExitOnError(llvm::parseBitcodeFile(*input, context));
  if (argc < 2) {
    llvm::outs() << module->getInstructionCount() << '\n';
  } else if (module->getInstructionCount() <= passgym::service::kLargestWholeFile) {
    passgym::service::Write(*module, argv[1], ".bc");
  } else {
    passgym::service::WriteFunctions(*module, argv[1]);
  }
  return 0;
} catch (const std::exception& error) {
  llvm::errs() << "passgym-split: " << error.what() << '\n';
  return 1;
}
