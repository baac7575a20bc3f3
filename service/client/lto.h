// Programs with -flto. Clang compiles each source as it always does, ld.lld merges them, and a
// pipeline takes the place of the linker's own passes. See docs/linking.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plan/pipeline.h"
#include "service/client/service_options.h"
#include "service/client/unit.h"

namespace passgym::service {

// A link's paths start from the directory that this flag of clang's names.
inline constexpr std::string_view kDirectoryFlag = "-working-directory=";

// Less those that only mean something with -flto.
std::vector<std::string> WithoutLtoFlags(std::vector<std::string> flags);

// Throws InputError if its objective or its flags rule that out.
void CheckLinkable(const Unit& unit);

// Whether the baseline's passes on the unit's bitcode should give what plain clang does. They need
// not if thin LTO has become full, or a link's sources were compiled under guards.
bool IsBaselineStock(const Unit& unit);

// For Link::key.
base::Digest LinkKey(const Program& program, const std::string& stock);

// For a unit that has its clang_flags and cc1_args. Compiles and links the program, and gives the
// unit its link, its baseline, and the merged module as its bitcode. Returns the files that were
// read. Throws InputError or ToolchainError.
std::vector<std::string> CaptureLink(Unit& unit, const ServiceOptions& options);

// The file that the link gives if its merged module becomes this bitcode. Throws InputError.
std::string LinkWithModule(const Unit& unit, const std::string& bitcode,
                           const std::vector<std::string>& llvm_options,
                           const ServiceOptions& options);

// The same with the linker's own passes.
std::string LinkAsStock(const Unit& unit, const std::vector<std::string>& llvm_options,
                        const ServiceOptions& options);

// The user's own command at -Oz, from the sources to the linked file.
std::vector<std::string> StockLinkCommand(const Unit& unit, const std::filesystem::path& output);

// The same with `passes` in place of the linker's. They are `pipeline`'s, or name its plan's file.
std::vector<std::string> TunedLinkCommand(const Unit& unit, const plan::Pipeline& pipeline,
                                          const std::string& passes, const ServiceOptions& options,
                                          const std::filesystem::path& output);

}  // namespace passgym::service
