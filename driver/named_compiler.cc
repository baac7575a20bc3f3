#include "driver/named_compiler.h"

#include <algorithm>

#include "base/text.h"
#include "datasets/clang_options.h"
#include "service/api/program.h"
#include "service/client/clang.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// A source, object or library may be executable too, but its name tells.
std::optional<std::string> GivenCompiler(const Words& args) {
  if (args.empty() || args[0].starts_with('-') || args[0].starts_with('@')) return std::nullopt;
  const std::string name = fs::path(args[0]).filename();
  const std::string extension = fs::path(name).extension();
  const bool is_versioned = extension.find_first_not_of(".0123456789") == std::string::npos &&
                            name.find(".so.") == std::string::npos;
  return is_versioned || extension == ".sh" ? base::FindExecutable(args[0]) : std::nullopt;
}

bool IsUs(const std::string& compiler) { return datasets::IsOurLauncher(fs::canonical(compiler)); }

bool IsCxxDriver(const fs::path& compiler) {
  return compiler.filename().string().find("++") != std::string::npos;
}

}  // namespace

NamedCompiler::NamedCompiler(const Words& args, bool is_cxx) {
  const std::optional<std::string> given = GivenCompiler(args);
  const bool is_other = given && !IsUs(*given);
  bool is_kept = is_other && base::EnvironmentVariable("PASSGYM_CLANG").empty();
  // PASSGYM_CLANG stands only for a compiler that builds for this system.
  if (is_other &&
      (datasets::CompilerIdentity::MayBeGcc(*given) ||
       (!is_kept && fs::path(*given).filename().string().find("clang") != std::string::npos))) {
    const datasets::CompilerIdentity identity = datasets::CompilerIdentity::Of(*given);
    if (identity.IsCrossGcc()) cross_gcc_ = identity;
    is_kept = is_kept || (!identity.target.empty() && !identity.is_native);
  }
  if (is_kept) {
    command_ = {*given};
  } else {
    command_ = {service::Clang::Locate()};
    if (IsUs(command_[0]))
      throw base::ToolchainError(command_[0] + " is no clang; set PASSGYM_CLANG");
    // A build that names this very clang has been set up for what it does by itself.
    if (!given || !fs::equivalent(*given, command_[0]))
      base::Append(command_, service::Clang::SystemFlags(command_[0]));
    // Conda's linker writes RPATH where the system's writes RUNPATH, which libtool counts on.
    const auto sets_path = [](const std::string& arg) { return arg.find("-rpath") != arg.npos; };
    if (command_.size() > 1 && std::ranges::any_of(args, sets_path))
      base::Append(command_, {"--start-no-unused-arguments", "-Wl,--enable-new-dtags",
                              "--end-no-unused-arguments"});
    if (given ? IsCxxDriver(*given) : is_cxx) command_.emplace_back("--driver-mode=g++");
  }
  command_.insert(command_.end(), args.begin() + (given ? 1 : 0), args.end());
}

Words NamedCompiler::ClangCommand() const {
  const Words args = datasets::ExpandResponseFiles({command_.begin() + 1, command_.end()}, ".");
  if (std::ranges::count(args, "-c") + std::ranges::count(args, "-S") == 0)
    throw base::InputError("only gcc knows how to link for its target; compile with -c first");
  const bool is_cxx = IsCxxDriver(command_[0]) || std::ranges::any_of(args, [](const auto& arg) {
                        return service::LanguageOf(arg) == service::Language::kCxx;
                      });
  Words command = {service::Clang::Locate()};
  base::Append(command, service::Clang::SystemFlags(command[0]));
  if (IsCxxDriver(command_[0])) command.emplace_back("--driver-mode=g++");
  base::Append(command, datasets::FlagsToMatch(*cross_gcc_, args, is_cxx));
  base::Append(command, datasets::WithoutGccFlags(args));
  // The build chose its warnings for gcc. What only gcc understands leaves the file to it.
  base::Append(command, {"-Wno-everything", "-Werror=unknown-attributes", "-Werror=unknown-pragmas",
                         "-Qunused-arguments", "-fno-addrsig"});
  return command;
}

void NamedCompiler::Adapt(const std::string& object) const {
  // For bare metal gcc leaves this section out, and the linker warns if only some objects have it.
  if (cross_gcc_->target.find("linux") != std::string::npos || !fs::is_regular_file(object) ||
      std::ranges::count(command_, "-S") > 0)
    return;
  const std::string name(
      base::Trim(base::RunProcess({command_[0], "-print-prog-name=objcopy"}).out));
  const std::optional<std::string> objcopy = base::FindExecutable(name);
  if (objcopy) base::RunProcess({*objcopy, "--remove-section=.note.GNU-stack", object});
}

}  // namespace passgym::driver
