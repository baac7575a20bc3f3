// The flags that have the plugin predict a plan inside clang or ld.lld. These throw InputError.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace passgym::driver {

// For CompileSettings::predictor. A path starts from `directory`.
std::string PredictorNamed(const std::string& name, const std::filesystem::path& directory = {});

// `level` is the command's own, such as "-O2", or empty. `command` has the user's other flags.
std::vector<std::string> PredictingCc1Flags(const std::string& predictor, const std::string& level,
                                            const std::vector<std::string>& command);
std::vector<std::string> PredictingLinkerFlags(const std::string& predictor,
                                               const std::string& level,
                                               const std::vector<std::string>& command);

// For clang's driver, with no launcher. They change whenever the policy or the plugin does.
std::vector<std::string> StockCompileFlags(const std::string& predictor);
std::vector<std::string> StockLinkFlags(const std::string& predictor);

}  // namespace passgym::driver
