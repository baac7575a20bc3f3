#include "service/runner/caller.h"

#include <format>

#include <llvm/TargetParser/Host.h>

#include "base/text.h"
#include "service/compiler/codegen.h"
#include "service/compiler/target.h"

namespace passgym::service {
namespace {

std::string IrType(ScalarType type) {
  const ScalarTraits& traits = TraitsOf(type);
  if (traits.is_float) return traits.bytes == 4 ? "float" : "double";
  return std::format("i{}", 8 * traits.bytes);
}

std::string IrType(const Argument& argument) {
  return argument.IsScalar() ? IrType(argument.type) : "ptr";
}

std::string IrType(const llvm::Type& type) {
  if (type.isIntegerTy(1)) return "i8";  // A bool is passed as a byte.
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

std::string_view Extension(const Argument& argument) {
  if (!argument.IsInteger() || TraitsOf(argument.type).bytes >= 4) return "";
  return TraitsOf(argument.type).is_signed ? "signext" : "zeroext";
}

std::string MissingEntry(const llvm::Module& module, const std::string& entry) {
  std::vector<std::string> names;
  for (const llvm::Function& function : module) {
    if (function.hasExternalLinkage() && !function.isDeclaration()) {
      names.push_back(function.getName().str());
    }
  }
  const bool is_mangled =
      llvm::any_of(names, [](const std::string& name) { return name.starts_with("_Z"); });
  return std::format(
      "kernel.entry: the sources define no external function {}; they have: {:.300}{}", entry,
      names.empty() ? "none" : base::Join(names, ", "),
      is_mangled ? ". In C++, declare it extern \"C\"" : "");
}

}  // namespace

std::string CompileCaller(const KernelCall& call) {
  std::string body;
  std::vector<std::string> arguments;
  for (const Argument& argument : call.arguments) {
    body += std::format(
        "%slot{0} = getelementptr i64, ptr %slots, i64 {0}\n%value{0} = load {1}, ptr %slot{0}\n",
        arguments.size(), IrType(argument));
    arguments.push_back(
        std::format("{} {} %value{}", IrType(argument), Extension(argument), arguments.size()));
  }
  if (call.returns) {
    body += std::format(
        "%result = call {0} %kernel({1})\n%place = getelementptr i64, ptr %slots, i64 {2}\n"
        "store {0} %result, ptr %place\n",
        IrType(*call.returns), base::Join(arguments, ", "), arguments.size());
  } else {
    body += std::format("call void %kernel({})\n", base::Join(arguments, ", "));
  }
  const std::string ir = std::format(R"(
define void @{}(ptr %kernel, ptr %slots, i64 %count) uwtable {{
entry:
  br label %loop
loop:
  %left = phi i64 [%count, %entry], [%next, %loop]
  {}
  %next = add i64 %left, -1
  %again = icmp sgt i64 %next, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}})",
                                     kCallerName, body);
  return GenerateObject(ir,
                        *CreateClangMachine(Cc1Args({"-triple", llvm::sys::getProcessTriple()})));
}

std::string SignatureMismatch(const llvm::Module& module, const KernelCall& call) {
  const llvm::Function* entry = module.getFunction(call.entry);
  if (entry == nullptr || entry->isDeclarationForLinker() || entry->isDiscardableIfUnused()) {
    return MissingEntry(module, call.entry);
  }
  if (entry->isVarArg() || entry->getCallingConv() != llvm::CallingConv::C) {
    return std::format("kernel.entry: {} is variadic, or not called as a C function", call.entry);
  }
  if (entry->arg_size() != call.arguments.size()) {
    return std::format("kernel.args: there are {}, but {} takes {}", call.arguments.size(),
                       call.entry, entry->arg_size());
  }
  for (const llvm::Argument& parameter : entry->args()) {
    const Argument& argument = call.arguments[parameter.getArgNo()];
    const bool is_struct = parameter.hasByValAttr() || parameter.hasStructRetAttr();
    const std::string type = is_struct ? "a struct by value" : IrType(*parameter.getType());
    if (type != IrType(argument)) {
      return std::format(
          "kernel.args[{}]: {} is passed as {}, but {} takes {} there{}", parameter.getArgNo(),
          argument.name, IrType(argument), call.entry, type,
          is_struct ? "; add a function that builds it from scalars and pointers, and name that"
                    : "");
    }
  }
  const std::string returned = IrType(*entry->getReturnType());
  if (returned == (call.returns ? IrType(*call.returns) : "void")) return "";
  return std::format("kernel.returns: {} returns {}, so give that type for it to be compared",
                     call.entry, returned);
}

}  // namespace passgym::service
