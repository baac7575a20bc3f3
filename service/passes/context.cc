#include "service/passes/context.h"

#include <format>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "plan/safe_passes.h"

namespace passgym::service {

bool PassContext::Sets(llvm::StringRef name) const {
  return llvm::any_of(options,
                      [&](const std::string& option) { return plan::TurnsOn(option, name); });
}

void PassContext::NoteLeftOut(llvm::StringRef decision, const std::vector<std::string>& functions,
                              llvm::StringRef reason) {
  constexpr size_t kMostNames = 3;
  if (functions.empty()) return;
  std::string names = llvm::join(llvm::ArrayRef(functions).take_front(kMostNames), ", ");
  if (functions.size() > kMostNames)
    names += std::format(" and {} more", functions.size() - kMostNames);
  const std::string note =
      std::format("{} is left out for {}: {}", decision.str(), names, reason.str());
  if (!llvm::is_contained(notes, note)) notes.push_back(note);
}

}  // namespace passgym::service
