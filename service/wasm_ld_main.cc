// passgym-wasm-ld takes wasm-ld's arguments, and also those with which ld.lld runs our passes.
// wasm-ld loads no plugin. So this has it merge the modules, runs the passes on the result with
// opt, and links that in the place of the bitcode inputs, with no passes of the linker's own.

#include <algorithm>
#include <format>
#include <fstream>
#include <iostream>
#include <ranges>
#include <set>
#include <sstream>

#include "base/errors.h"
#include "base/text.h"
#include "plan/own_steps.h"
#include "service/client/clang.h"

namespace passgym::service {
namespace {

using Words = std::vector<std::string>;

bool IsBitcodeFile(const std::string& word) {
  std::string magic(4, '\0');
  if (std::error_code absent; std::filesystem::is_regular_file(word, absent))
    std::ifstream(word).read(magic.data(), std::ssize(magic));
  return magic == "BC\xC0\xDE";
}

base::RunResult RunTool(const char* tool, Words args, std::string_view input = {}) {
  static const Clang clang = Clang::Find();
  args.insert(args.begin(), clang.ToolPath(tool));
  return base::RunProcess(args, {.input = input, .timeout = base::Seconds::max()});
}

std::string OutputOf(const base::RunResult& result) {
  if (!result.status.ok()) throw base::InputError(result.err + result.status.Describe());
  std::cerr << result.err;
  return result.out;
}

class WasmLink {
 public:
  explicit WasmLink(const Words& words) {
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      const std::string value = word.substr(word.find('=') + 1);
      const bool has_next = i + 1 < words.size();
      if (word == "-o" && has_next) {
        output_ = words[++i];
      } else if (word.starts_with("--load-pass-plugin=")) {
        for_llvm_.push_back(word);
      } else if (word.starts_with("--lto-newpm-passes=")) {
        passes_ = value;
      } else if (word == "--lto-emit-llvm") {
        emits_llvm_ = true;
      } else {
        for_linker_.push_back(word);
        if (word.starts_with("--mllvm=") || word.starts_with("-mllvm=")) for_llvm_.push_back(value);
        if ((word == "-mllvm" || word == "--mllvm") && has_next) for_llvm_.push_back(words[i + 1]);
        if (word == "-shared" || word == "--shared" || word == "-pie" || word == "--pie")
          for_llvm_.emplace_back("-relocation-model=pic");
      }
    }
    if (passes_.empty() || output_.empty()) throw base::InputError("it needs passes and an output");
    std::filesystem::create_directory(scratch_ / "link");
  }

  void Run() const {
    const std::string module = Optimised(Merged());
    if (emits_llvm_) return base::WriteFileAtomically(output_, module);
    Words args = for_linker_;
    base::Append(args, ExtractingAsBefore());
    const auto first = std::ranges::find_if(
        args, [](const std::string& word) { return word == "--start-lib" || IsBitcodeFile(word); });
    const auto place = first == args.end() ? 0 : first - args.begin();
    std::erase_if(args, IsBitcodeFile);
    args.insert(args.begin() + place, scratch_.Write("merged.bc", module));
    std::cout << OutputOf(LinkWithNoPasses(args));
    const auto is_input = [](const std::string& line) {
      return !line.empty() && !line.starts_with("-r=");
    };
    if (std::ranges::count_if(base::Split(Saved(".resolution.txt"), '\n'), is_input) > 1) {
      throw base::InputError(
          "an archive with bitcode would be linked twice; name its objects, and not the archive");
    }
    base::WriteFileAtomically(output_, Saved(""));
    std::filesystem::permissions(output_, std::filesystem::status(Linked()).permissions());
  }

 private:
  std::string Optimised(const std::string& merged) const {
    if (passes_ == std::format("{}<stdin>", plan::kLinkPass)) {
      std::ostringstream module;
      module << std::cin.rdbuf();
      return std::move(module).str();
    }
    Words args = for_llvm_;
    base::Append(args, {"-discard-value-names", "-passes=" + passes_});
    return OutputOf(RunTool("opt", args, merged));
  }

  // The stock link takes an archive's member even for a call in dead code, and the member may
  // replace a weak symbol. Those with bitcode are in the merged module already.
  Words ExtractingAsBefore() const {
    std::set<std::string> in_bitcode;
    // Each symbol's line is "-r=FILE,SYMBOL,FLAGS", with a "p" for the definition that prevails.
    for (const std::string& line : base::Split(Saved(".resolution.txt"), '\n')) {
      const Words fields = base::Split(line, ',');
      if (line.starts_with("-r=") && fields.size() > 2 && fields.back().starts_with('p'))
        in_bitcode.insert(fields[fields.size() - 2]);
    }
    Words flags;
    // After a heading, each line has the file that refers, the member and the symbol.
    for (const std::string& line : base::Split(Saved(".extracted"), '\n') | std::views::drop(1)) {
      const std::string symbol = line.substr(line.rfind('\t') + 1);
      if (!symbol.empty() && !line.starts_with(Linked()) && !in_bitcode.contains(symbol))
        flags.push_back("--undefined=" + symbol);
    }
    return flags;
  }

  // With no passes the link itself may fail, as on a call that they would remove.
  std::string Merged() const {
    Words args = for_linker_;
    base::Append(args, {"--lto-CGO0", "--mllvm=-print-pipeline-passes", "--no-demangle",
                        "--why-extract=" + Linked() + ".extracted"});
    const base::RunResult result = LinkWithNoPasses(args);
    const auto is_for_module = [](const std::string& line) {
      return line.starts_with("pipeline-passes:");
    };
    if (std::ranges::count_if(base::Split(result.out, '\n'), is_for_module) != 1 ||
        !std::filesystem::exists(Linked() + ".0.4.opt.bc")) {
      OutputOf(result);
      throw base::InputError("an input has thin bitcode, or none has any; use -flto=full");
    }
    return Saved(".0.2.internalize.bc");
  }

  base::RunResult LinkWithNoPasses(Words args) const {
    args.insert(args.begin(), "--lto-CGO2");
    base::Append(args, {"--save-temps", "--lto-O0", "-o", Linked()});
    return RunTool("wasm-ld", args);
  }

  // The module's name is that of its file.
  std::string Linked() const {
    return scratch_ / ("link" / std::filesystem::path(output_).filename()).string();
  }
  std::string Saved(const char* suffix) const {
    return base::ReadFile(Linked() + suffix, SIZE_MAX);
  }

  Words for_linker_;
  Words for_llvm_;
  std::string passes_;
  std::string output_;
  bool emits_llvm_ = false;
  base::TempDir scratch_;
};

}  // namespace
}  // namespace passgym::service

int main(int argc, char** argv) try {
  passgym::service::WasmLink({argv + 1, argv + argc}).Run();
} catch (const std::exception& error) {
  std::cerr << "passgym-wasm-ld: error: " << error.what() << '\n';
  return 1;
}
