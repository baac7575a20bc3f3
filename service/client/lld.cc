#include "service/client/lld.h"

#include <format>

#include "base/errors.h"
#include "base/process.h"
#include "service/client/installation.h"

namespace passgym::service {
namespace {

void CheckLinker(const std::string& linker) {
  const std::string banner = base::RunProcess({linker, "--version"}).out;
  if (banner.find(std::format("LLD {}.", LlvmMajorVersion())) != banner.npos &&
      (IsWasmLinker(linker) || banner.find("compatible with GNU linkers") != banner.npos))
    return;
  throw base::InputError(std::format(
      "its linker is {0} ({1}), and only ld.lld {2} can apply a plan. Give -fuse-ld=lld, or "
      "--ld-path= with the path of ld.lld {2}",
      linker, banner.substr(0, banner.find('\n')), LlvmMajorVersion()));
}

}  // namespace

bool IsWasmLinker(const std::string& linker) {
  return std::filesystem::path(linker).filename().string().starts_with("wasm-ld");
}

std::string WasmLinkerWithPasses() { return InstalledFile("bin/passgym-wasm-ld"); }

void CheckLinkerJob(const std::vector<std::string>& job) {
  CheckLinker(job.front());
  for (const std::string& word : job) {
    const auto has = [&](const char* text) {
      return word.starts_with('-') && word.find(text) != word.npos;
    };
    // Clang passes on its own level as -plugin-opt=O, which the reference then has too.
    if ((has("-lto-O") && !word.ends_with("O2")) || has("-plugin-opt=O0") ||
        (has("lto-partitions=") && !word.ends_with("=1")) || has("-lto-newpm-passes") ||
        has("-load-pass-plugin") || has("-lto-sample-profile") ||
        has("-plugin-opt=sample-profile") || has("-lto-cs-profile") ||
        has("-plugin-opt=cs-profile"))
      throw base::InputError(
          word + " is not supported, because it changes the linker's passes; leave it out");
  }
}

void CheckLinkFlags(const std::vector<std::string>& flags) {
  for (const std::string& flag : flags) {
    if (flag.starts_with("-fsanitize="))
      throw base::InputError(flag + " is not supported with -flto; leave one of them out");
  }
}

std::string AdviceOnLink(std::string_view output) {
  const auto has = [&](const char* text) { return output.find(text) != output.npos; };
  if (has("LLVMgold")) return "With -flto, the link needs ld.lld. Add -fuse-ld=lld to its flags";
  if (has("will not fit in region")) {
    return "The stock build has to link too. Enlarge that region while you tune; the plan then "
           "also holds for the real one";
  }
  if (has("_COMPILER_AR-NOTFOUND")) {
    return "CMake has not found llvm-ar. Name it in CMAKE_C_COMPILER_AR, and llvm-ranlib in "
           "CMAKE_C_COMPILER_RANLIB; for C++, do the same with CXX";
  }
  return "";
}

std::vector<std::string> PassesForLinker(const std::string& passes,
                                         const std::vector<std::string>& llvm_options) {
  std::vector<std::string> words = {"--load-pass-plugin=" + PluginPath(), "--lto-O2",
                                    "--lto-newpm-passes=" + passes};
  for (const std::string& option : llvm_options) words.push_back("--mllvm=" + option);
  return words;
}

}  // namespace passgym::service
