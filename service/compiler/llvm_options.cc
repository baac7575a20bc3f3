#include "service/compiler/llvm_options.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

#include "base/errors.h"
#include "base/text.h"

namespace passgym::service {
namespace {

// The readers would otherwise abort on invalid IR with debug info, and verify every snapshot.
constexpr const char* kAlwaysOn = "-disable-auto-upgrade-debug-info";

// Setting an option back to its default is not enough: passes ask whether it occurred.
void ResetGivenOptions() {
  for (const auto& entry : llvm::cl::getRegisteredOptions()) {
    if (entry.second->getNumOccurrences() > 0) entry.second->reset();
  }
}

// Returns LLVM's complaint, if it has one.
std::string Parse(const std::vector<std::string>& options) {
  ResetGivenOptions();
  std::vector<const char*> argv = {"-mllvm", kAlwaysOn};
  for (const std::string& option : options) argv.push_back(option.c_str());
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  if (llvm::cl::ParseCommandLineOptions(static_cast<int>(argv.size()), argv.data(), "", &stream)) {
    return "";
  }
  return "LLVM refuses the options " + base::Join(options, " ") + "\n" + complaint;
}

}  // namespace

void InitializeLlvm() {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  Parse({});
}

void UseLlvmOptions(const std::vector<std::string>& options) {
  static std::vector<std::string> in_use;
  if (options == in_use) return;
  const std::string complaint = Parse(options);
  if (!complaint.empty()) {
    Parse(in_use);
    throw base::InputError(std::string(base::Trim(complaint)));
  }
  in_use = options;
}

}  // namespace passgym::service
