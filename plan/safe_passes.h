// The part of the contract that shows in a pipeline's text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace passgym::plan {

// The steps that open and close every pipeline. See service/passes/contract/.
inline constexpr std::string_view kProtectPass = "passgym-protect";
inline constexpr std::string_view kConformPass = "passgym-conform";
// Takes a pass of LLVM's as its parameter, and runs it where that is safe.
inline constexpr std::string_view kGuardPass = "passgym-guard";

// Why an option such as "-x86-cmov-converter-force-all" is never set. Empty if it may be.
std::string_view WhyOptionIsLeftOut(std::string_view option);

// Whether an option such as "-enable-ipra=true" has this name, and a value that is not off.
bool TurnsOn(std::string_view option, std::string_view name);

// A pass list without the passes and options that break the contract on any program, and with our
// guarded form of a pass in place of LLVM's. Adds a note for each that it leaves out. An opening or
// a closing step goes silently, since it was spelled for the program as it was then.
std::string SafePasses(std::string_view passes, std::vector<std::string>* notes = nullptr);

// Whether SafePasses leaves nothing of them that does anything.
bool AreLeftOut(std::string_view passes);

}  // namespace passgym::plan
