#include "driver/compile.h"

namespace passgym::driver {

const ClangJob& FlaggedCompile::Job() {
  if (flags_.empty()) return compile_.list.jobs[compile_.job];
  if (!job_) job_ = JobWithFlags(compile_.command, flags_, compile_.list, compile_.job);
  return *job_;
}

const std::string& FlaggedCompile::Baseline() {
  if (goal_ == plan::Goal::kSize) return PrintedBaseline();
  if (!baseline_) {
    const bool is_default = compile_.clang.IsDefaultO3(
        PrintedBaseline(), Job().ArgsFor("-emit-obj"), compile_.list.SourceOf(compile_.job));
    baseline_ = is_default ? "default<O3>" : PrintedBaseline();
  }
  return *baseline_;
}

const std::string& FlaggedCompile::PrintedBaseline() {
  if (!printed_baseline_) {
    printed_baseline_ =
        compile_.clang.PassesFor(Job().ArgsFor("-emit-obj"), compile_.list.SourceOf(compile_.job));
  }
  return *printed_baseline_;
}

}  // namespace passgym::driver
