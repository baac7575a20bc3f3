// What to tell stock clang and opt so that they do what the service did.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "plan/own_steps.h"
#include "plan/pipeline.h"
#include "service/client/service_options.h"
#include "service/client/unit.h"

namespace passgym::service {

// For a linked program, kObject is the linked file.
enum class Format { kObject, kAssembly, kTextIr, kBitcode };

// From the extension: .o, .s, .ll or .bc. A linked file has any other name. Throws InputError.
Format FormatOf(const std::filesystem::path& path, const Program& program);

// A linked file can then be run.
void WriteOutput(const std::filesystem::path& path, const Program& program,
                 std::string_view content);

// For clang, to write one source's unoptimised bitcode to standard output.
std::vector<std::string> FrontEndArgs(const Unit& unit, const Program& part);

// For `opt ARGS in.bc`, where in.bc is that bitcode, or the user's own IR.
std::vector<std::string> OptArgs(const Unit& unit, const plan::Pipeline& pipeline,
                                 const ServiceOptions& options);

// For `clang ARGS -c out.bc`, to generate code and run no passes.
std::vector<std::string> CodegenArgs(const Unit& unit, const plan::Pipeline& pipeline);

// One shell command that takes the program through `pipeline` to `output`. Without an output it
// stops after the passes. If the pipeline is that of a `plan_file`, the command names that instead.
std::string ReplayCommand(const Unit& unit, const plan::Pipeline& pipeline,
                          const ServiceOptions& options,
                          const std::optional<std::filesystem::path>& output,
                          const std::optional<std::filesystem::path>& plan_file = {});

// The shell command for CompilePlainly, if the program is source or is linked.
std::string PlainCommand(const Unit& unit, const std::filesystem::path& output);

// Has clang generate an object file or assembly from the bitcode that `pipeline` gave.
std::string GenerateCode(const Unit& unit, const plan::Pipeline& pipeline,
                         const std::string& bitcode, Format format, const ServiceOptions& options);

// What the user has today: plain clang's output for the program.
std::string CompilePlainly(const Unit& unit, Format format, const ServiceOptions& options);

// The same object file from the unit's bitcode, so that the sources need not exist any more.
std::string CompileBaseline(const Unit& unit, const ServiceOptions& options);

}  // namespace passgym::service
