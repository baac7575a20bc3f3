// Keeps what LLVM says of a copy of the module from the user, who will hear it of the real one.
#pragma once

#include <functional>
#include <memory>

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/LLVMContext.h>

namespace passgym::service {

// Takes the context's diagnostics while it lives.
class DiagnosticListener {
 public:
  using Callback = std::function<void(const llvm::DiagnosticInfo&)>;

  // With a callback, remarks are turned on, even those that the inliner makes only when asked.
  explicit DiagnosticListener(llvm::LLVMContext& context, Callback callback = nullptr)
      : context_(context), earlier_(context.getDiagnosticHandler()) {
    context.setDiagnosticHandler(std::make_unique<Handler>(std::move(callback)));
  }
  DiagnosticListener(const DiagnosticListener&) = delete;
  DiagnosticListener& operator=(const DiagnosticListener&) = delete;
  // The linker's handler prints every remark that it is given.
  ~DiagnosticListener() {
    context_.setDiagnosticHandler(std::move(earlier_), /*RespectFilters=*/true);
  }

 private:
  struct Handler : llvm::DiagnosticHandler {
    explicit Handler(Callback callback) : callback(std::move(callback)) {}

    bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
      if (callback) callback(diagnostic);
      return true;
    }
    bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override {
      return callback && pass == "inline";
    }
    bool isAnyRemarkEnabled() const override { return callback != nullptr; }

    Callback callback;
  };

  llvm::LLVMContext& context_;
  std::unique_ptr<llvm::DiagnosticHandler> earlier_;
};

}  // namespace passgym::service
