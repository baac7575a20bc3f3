#include "service/compiler/owned_module.h"

#include <format>

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include "base/text.h"
#include "service/api/failure.h"

namespace passgym::service {
namespace {

// Warnings and remarks are dropped: a search would repeat them hundreds of times.
void KeepFirstError(const llvm::DiagnosticInfo* diagnostic, void* first_error) {
  auto& text = *static_cast<std::string*>(first_error);
  if (diagnostic->getSeverity() != llvm::DS_Error || !text.empty()) return;
  llvm::raw_string_ostream stream(text);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
}

}  // namespace

OwnedModule::OwnedModule(std::string_view ir, const std::string& name,
                         const std::string& data_layout)
    : first_error_(std::make_unique<std::string>()),
      context_(std::make_unique<llvm::LLVMContext>()) {
  const llvm::StringRef bytes = ir;
  const bool is_bitcode = llvm::isBitcode(bytes.bytes_begin(), bytes.bytes_end());
  context_->setDiagnosticHandlerCallBack(KeepFirstError, first_error_.get());
  context_->setDiscardValueNames(is_bitcode);
  context_->enableDebugTypeODRUniquing();  // As opt does.

  // The parser fills in missing alignments from the layout, so a default has to come this early.
  const llvm::ParserCallbacks callbacks([&](llvm::StringRef, llvm::StringRef own_layout) {
    return own_layout.empty() ? std::optional(data_layout) : std::nullopt;
  });
  llvm::SMDiagnostic error;
  module_ = llvm::parseIR(llvm::MemoryBufferRef(bytes, name), error, *context_, callbacks);
  if (module_ != nullptr) {
    module_->setModuleIdentifier(module_->getSourceFileName());
  } else if (is_bitcode) {
    throw base::InputError(
        std::format("{}: truncated or corrupt bitcode: {}", name, error.getMessage().str()));
  } else if (base::Lowercase(name).ends_with(".bc")) {
    throw base::InputError(name + ": not LLVM bitcode");
  } else if (bytes.contains('\0')) {
    throw base::InputError(name + ": neither UTF-8 text nor LLVM bitcode");
  } else {
    throw base::InputError(std::format("{}:{}:{}: {}\n{:.200}", name, error.getLineNo(),
                                       error.getColumnNo() + 1, error.getMessage().str(),
                                       error.getLineContents().str()));
  }
}

std::string OwnedModule::Bitcode() const {
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(*module_, stream, /*ShouldPreserveUseListOrder=*/true);
  return bitcode;
}

std::string OwnedModule::Text() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module_->print(stream, nullptr);
  return text;
}

void OwnedModule::CheckDiagnostics() const {
  if (!first_error_->empty()) throw CompilerFailure({Failure::Kind::kFatalError, *first_error_});
}

}  // namespace passgym::service
