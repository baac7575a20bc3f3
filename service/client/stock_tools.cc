#include "service/client/stock_tools.h"

#include <array>
#include <format>
#include <span>

#include "base/files.h"
#include "base/text.h"
#include "plan/plan_json.h"
#include "service/client/clang.h"
#include "service/client/installation.h"
#include "service/client/lto.h"

namespace passgym::service {
namespace {

using Args = std::vector<std::string>;

Args Concatenate(std::initializer_list<Args> parts) {
  Args all;
  for (const Args& part : parts) base::Append(all, part);
  return all;
}

Args FormatArgs(Format format) {
  switch (format) {
    case Format::kObject:
      return {"-c"};
    case Format::kAssembly:
      return {"-S"};
    case Format::kTextIr:
      return {"-S", "-emit-llvm"};
    case Format::kBitcode:
      return {"-c", "-emit-llvm"};
  }
  return {};
}

// A program that is not a file, and IR once it is prepared, come on standard input.
Args InputArgs(const Program& program) {
  if (program.IsIr()) return {"-x", "ir", "-"};
  return {"-x", program.language == Language::kC ? "c" : "c++", program.text ? "-" : program.name};
}

// The flags include ones for the preprocessor, and clang may spell the module's triple its own way.
const Args kQuietOnIr = {"-Qunused-arguments", "-Wno-override-module"};

// Pipes each command into the next, starting with the program if it is not a file.
std::string Piped(const Program& program, std::vector<Args> commands) {
  if (program.text) {
    commands.insert(commands.begin(),
                    {InstalledFile("bin/passgym"), "dataset", "show", program.name});
  }
  Args lines(commands.size());
  std::ranges::transform(commands, lines.begin(), base::ShellCommand);
  // A pipe's status is that of its last command, which would take no input for an empty program.
  for (std::string& line : std::span(lines).first(lines.size() - 1))
    line = std::format("{{ {} || echo failed; }}", line);
  return base::Join(lines, " |\n");
}

std::string RunClang(const Unit& unit, const Args& args, std::string_view input,
                     const ServiceOptions& options) {
  return Clang::Find().Run(Concatenate({args, {"-o", "-"}}),
                           {input, options.timeout, options.heartbeat}, unit.program.Label());
}

}  // namespace

Format FormatOf(const std::filesystem::path& path, const Program& program) {
  const std::string extension = base::ExtensionOf(path);
  if (program.IsLinked()) {
    if (extension != ".o" && extension != ".s" && !LanguageOf(path)) return Format::kObject;
    throw base::InputError(
        std::format("{}: with -flto the output is a linked file, so its name cannot end in {}",
                    path.string(), extension));
  }
  if (extension == ".o") return Format::kObject;
  if (extension == ".s") return Format::kAssembly;
  if (extension == ".ll") return Format::kTextIr;
  if (extension == ".bc") return Format::kBitcode;
  throw base::InputError(path.string() + ": the output's name must end in .o, .s, .ll or .bc");
}

void WriteOutput(const std::filesystem::path& path, const Program& program,
                 std::string_view content) {
  using std::filesystem::perms;
  base::WriteFileAtomically(path, content);
  if (!program.IsLinked()) return;
  // Whoever may read it may run it.
  const auto readers = static_cast<unsigned>(std::filesystem::status(path).permissions()) & 0444U;
  std::filesystem::permissions(path, static_cast<perms>(readers >> 2),
                               std::filesystem::perm_options::add);
}

Args FrontEndArgs(const Unit& unit, const Program& part) {
  return Concatenate({unit.clang_flags,
                      {"-Xclang", "-disable-llvm-passes", "-Xclang", "-emit-llvm-uselists"},
                      FormatArgs(Format::kBitcode),
                      InputArgs(part),
                      {"-o", "-"}});
}

Args OptArgs(const Unit& unit, const plan::Pipeline& pipeline, const ServiceOptions& options) {
  Args args;
  if (unit.link) return args;
  std::string passes = pipeline.Text();
  if (unit.program.IsIr()) {
    passes = plan::PrepareStep(unit.goal) + "," + passes;
  } else {
    args.emplace_back("-discard-value-names");
  }
  if (passes.find("passgym-") != std::string::npos)
    args.push_back("-load-pass-plugin=" + PluginPath());
  for (const std::string& plugin : options.plugins) args.push_back("-load-pass-plugin=" + plugin);
  return Concatenate({args, unit.opt_args, pipeline.Options(), {"-passes=" + passes}});
}

Args CodegenArgs(const Unit& unit, const plan::Pipeline& pipeline) {
  Args args = Concatenate({unit.clang_flags, {"-Xclang", "-disable-llvm-passes"}, kQuietOnIr});
  for (const std::string& option : pipeline.Options()) base::Append(args, {"-mllvm", option});
  if (pipeline.NeedsPluginInBackEnd()) args.push_back("-fpass-plugin=" + PluginPath());
  return args;
}

std::string ReplayCommand(const Unit& unit, const plan::Pipeline& pipeline,
                          const ServiceOptions& options,
                          const std::optional<std::filesystem::path>& output,
                          const std::optional<std::filesystem::path>& plan_file) {
  const Clang clang = Clang::Find();
  const Program& program = unit.program;
  std::vector<Args> commands;
  const plan::Pipeline for_opt =
      plan_file ? plan::Pipeline{{plan::PlanPass(plan_file->string())}} : pipeline;
  if (unit.link) {
    return Piped(program, {TunedLinkCommand(unit, pipeline, for_opt.Text(), options,
                                            output.value_or("/dev/null"))});
  }
  Args opt = Concatenate({{clang.ToolPath("opt")}, OptArgs(unit, for_opt, options)});
  std::string first;
  if (!program.more_sources.empty()) {
    Args& link = commands.emplace_back(Args{clang.ToolPath("llvm-link")});
    for (const Program& part : program.Parts()) {
      link.push_back(part.IsIr() ? part.name : std::format("part-{}.bc", link.size()));
      if (part.IsIr()) continue;
      first += std::format(
          "{} > {} &&\n",
          base::ShellCommand(Concatenate({{clang.path()}, FrontEndArgs(unit, part)})), link.back());
    }
  } else if (!program.IsIr()) {
    commands.push_back(Concatenate({{clang.path()}, FrontEndArgs(unit, program)}));
  } else if (unit.has_byte_order_mark) {
    commands.push_back({"tail", "-c", "+4", program.name});
  } else if (!program.text) {
    opt.push_back(program.name);
  }

  if (!output) {
    commands.push_back(Concatenate({opt, {"-disable-output"}}));
  } else if (const Format format = FormatOf(*output, program); format == Format::kTextIr) {
    commands.push_back(Concatenate({opt, {"-S", "-o", *output}}));
  } else if (format == Format::kBitcode) {
    commands.push_back(Concatenate({opt, {"-o", *output}}));
  } else {
    commands.push_back(opt);
    commands.push_back(Concatenate({{clang.path()},
                                    CodegenArgs(unit, pipeline),
                                    FormatArgs(format),
                                    {"-x", "ir", "-", "-o", *output}}));
  }
  return first + Piped(program, commands);
}

std::string PlainCommand(const Unit& unit, const std::filesystem::path& output) {
  if (unit.link) return Piped(unit.program, {StockLinkCommand(unit, output)});
  return Piped(unit.program, {Concatenate({{Clang::Find().path()},
                                           unit.clang_flags,
                                           FormatArgs(FormatOf(output, unit.program)),
                                           InputArgs(unit.program),
                                           {"-o", output}})});
}

std::string GenerateCode(const Unit& unit, const plan::Pipeline& pipeline,
                         const std::string& bitcode, Format format, const ServiceOptions& options) {
  if (unit.link && format == Format::kObject)
    return LinkWithModule(unit, bitcode, pipeline.Options(), options);
  return RunClang(unit,
                  Concatenate({CodegenArgs(unit, pipeline), FormatArgs(format), {"-x", "ir", "-"}}),
                  bitcode, options);
}

std::string CompilePlainly(const Unit& unit, Format format, const ServiceOptions& options) {
  if (unit.link) return unit.link->stock;
  const Program& program = unit.program;
  return RunClang(
      unit, Concatenate({unit.clang_flags, kQuietOnIr, FormatArgs(format), InputArgs(program)}),
      program.IsIr() ? unit.bitcode : program.text.value_or(""), options);
}

std::string CompileBaseline(const Unit& unit, const ServiceOptions& options) {
  if (unit.link) return unit.link->stock;
  return RunClang(unit, Concatenate({unit.clang_flags, kQuietOnIr, {"-c", "-x", "ir", "-"}}),
                  unit.bitcode, options);
}

}  // namespace passgym::service
