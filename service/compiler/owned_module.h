// A module with a context of its own, so that nothing done to one module can show in another.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace passgym::service {

class OwnedModule {
 public:
  // Reads bitcode or text, and does not verify it. Bitcode loses the names of its local values.
  // Throws InputError with `name` and the cause.
  OwnedModule(std::string_view ir, const std::string& name, const std::string& data_layout = "");

  llvm::Module& operator*() const { return *module_; }
  llvm::Module* operator->() const { return module_.get(); }

  // With the order of use lists, which passes depend on.
  std::string Bitcode() const;
  std::string Text() const;

  // Throws CompilerFailure if a pass or the back end has reported an error.
  void CheckDiagnostics() const;

 private:
  std::unique_ptr<std::string> first_error_;
  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
};

}  // namespace passgym::service
