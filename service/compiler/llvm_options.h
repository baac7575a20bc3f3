// LLVM's command-line options, which are one set for the whole process.
#pragma once

#include <string>
#include <vector>

namespace passgym::service {

// Registers the targets. Call it once, before anything else here.
void InitializeLlvm();

// Makes these the only options that were given, such as "-enable-ipra". Throws InputError.
void UseLlvmOptions(const std::vector<std::string>& options);

}  // namespace passgym::service
