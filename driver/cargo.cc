#include "driver/cargo.h"

#include <format>
#include <iostream>

#include "base/text.h"
#include "driver/compiler_call.h"
#include "driver/find_config.h"
#include "driver/trial.h"
#include "service/client/installation.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr const char* kOwnWrapper = "PASSGYM_RUSTC_WRAPPER";  // The user's RUSTC_WRAPPER.
constexpr const char* kBuildFolder = "CARGO_BUILD_BUILD_DIR";
constexpr const char* kTrialNumber = "PASSGYM_CARGO_TRIAL";

CompilerCall CallOf(Words command) {
  const std::optional<std::string> path = base::FindExecutable(command.front());
  if (!path) throw base::ToolchainError(command.front() + " was not found");
  command.front() = *path;
  return CompilerCall(std::move(command));
}

// What follows `lead` in the last word that has it, among those after `flag`.
std::string ValueOf(const Words& command, std::string_view flag, std::string_view lead = "") {
  std::string found;
  for (const std::string& value : ClangJob{command}.ValuesOf(flag)) {
    if (value.starts_with(lead)) found = value.substr(lead.size());
  }
  return found;
}

// Returns the triple of its host.
std::string CheckRustc(const std::string& rustc) {
  const std::string banner = base::RunProcess({"/usr/bin/env", rustc, "-vV"}).out;
  const auto field = [&](std::string_view lead) -> std::string {
    for (const std::string& line : base::Split(banner, '\n')) {
      if (line.starts_with(lead)) return line.substr(lead.size());
    }
    return "unknown";
  };
  const std::string llvm = field("LLVM version: ");
  if (!llvm.starts_with(std::format("{}.", service::LlvmMajorVersion()))) {
    throw base::InputError(std::format(
        "rustc {} has LLVM {}, and passgym needs one with LLVM {}, such as Rust 1.95. Choose one "
        "with rustup, or name it in RUSTC",
        field("release: "), llvm, service::LlvmMajorVersion()));
  }
  return field("host: ");
}

// Cargo builds a crate again if a file or a variable that this list names has changed.
void AddDependencies(const Words& command) {
  const fs::path directory = ValueOf(command, "--out-dir");
  const fs::path list = directory / (ValueOf(command, "--crate-name") +
                                     ValueOf(command, "-C", "extra-filename=") + ".d");
  if (!fs::is_regular_file(list)) return;
  const fs::path config =
      FindConfig(list, fs::current_path()).path.value_or(fs::current_path() / kConfigName);
  std::string text = base::ReadFile(list, SIZE_MAX);
  text.insert(std::min(text.find('\n'), text.size()),
              " " + base::Join(base::Split(fs::absolute(config).string(), ' '), "\\ "));
  const std::string number = base::EnvironmentVariable(kTrialNumber);
  base::WriteFileAtomically(list, std::format("{}\n# env-dep:{}{}{}\n", text, kTrialNumber,
                                              number.empty() ? "" : "=", number));
}

}  // namespace

void BecomeCargo(Words command) {
  const std::string wrapper = service::InstalledFile("bin/passgym-cargo");
  if (const std::string own = base::EnvironmentVariable("RUSTC_WRAPPER"); own != wrapper)
    setenv(kOwnWrapper, own.c_str(), 1);
  setenv("RUSTC_WRAPPER", wrapper.c_str(), 1);
  setenv("CARGO_PROFILE_RELEASE_OPT_LEVEL", "z", 1);
  setenv("CARGO_PROFILE_RELEASE_LTO", "fat", 1);
  setenv("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1", 1);
  // Cargo does not see what a wrapper changes, and would take plain cargo's files for up to date.
  std::string folder = "{workspace-root}/target";
  for (const char* name : {"CARGO_BUILD_TARGET_DIR", "CARGO_TARGET_DIR", kBuildFolder}) {
    if (const std::string own = base::EnvironmentVariable(name); !own.empty()) folder = own;
  }
  setenv(kBuildFolder, (folder.ends_with("/passgym") ? folder : folder + "/passgym").c_str(), 1);
  if (BuildTrial::FromEnvironment())
    setenv(kTrialNumber, std::to_string(base::Clock::now().time_since_epoch().count()).c_str(), 1);
  CallOf(std::move(command)).BecomePlain();
}

int RunRustc(Words command) {
  const std::string rustc = command.front();
  if (const std::string own = base::EnvironmentVariable(kOwnWrapper); !own.empty())
    command.insert(command.begin(), own);
  if (std::ranges::count(command, "-vV") > 0 && command.size() <= 3) CheckRustc(rustc);
  // A test's harness has the name of its program, but other code.
  if (ValueOf(command, "-C", "lto=") != "fat" || std::ranges::count(command, "--test") > 0)
    CallOf(command).BecomePlain();

  const std::string target = ValueOf(command, "--target");
  const auto names_linker = [](const std::string& word) {
    return word.starts_with("linker=") || word.starts_with("-Clinker=");
  };
  const bool is_for_host = target.empty() || target == CheckRustc(rustc);
  if (!is_for_host || std::ranges::any_of(command, names_linker) ||
      std::ranges::count(command, "staticlib") > 0) {
    std::cerr << "passgym cargo: warning: built without a plan: it is a static library, is "
                 "for another target, or has a linker of its own\n";
    CallOf(command).BecomePlain();
  }
  CheckRustc(rustc);
  // Rustc then leaves its one module as bitcode, for the linker to compile.
  base::Append(command, {"-Clinker-plugin-lto", "-Wlinker-messages",
                         "-Clinker=" + service::InstalledFile("bin/passgym-cc"), "-Clink-arg=-flto",
                         "-Clink-arg=-Qunused-arguments", "-Clink-arg=-fuse-ld=lld",
                         "-Clink-arg=--ld-path=" + service::Clang::Find().ToolPath("ld.lld")});
  // A search links those inputs again.
  if (BuildTrial::FromEnvironment()) command.emplace_back("-Csave-temps");
  const int status = CallOf(command).RunPlain();
  if (status == 0) AddDependencies(command);
  return status;
}

}  // namespace passgym::driver
