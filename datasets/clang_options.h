// Groups the words of a command line as clang's driver does.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace passgym::datasets {

// A flag, and its value if that is a word of its own. Or else a word that is no flag.
using Option = std::vector<std::string>;

// With the words of each @FILE in its place, and no empty ones. Throws InputError.
std::vector<std::string> ExpandResponseFiles(const std::vector<std::string>& words,
                                             const std::filesystem::path& directory);

// Whether it is a program such as ccache or distcc, which goes ahead of the compiler.
bool IsCompilerCache(const std::filesystem::path& program);

// By its name: passgym-cc or passgym-c++.
bool IsOurLauncher(const std::filesystem::path& program);

// Asks clang about the flags that it has not asked about before.
std::vector<Option> OptionsIn(const std::vector<std::string>& words);

// With a relative path in it made to start from `directory`.
Option RebaseOption(const Option& option, const std::filesystem::path& directory);

}  // namespace passgym::datasets
