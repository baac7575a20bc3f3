// The bytes that a build gets from a configuration, for the report.
#pragma once

#include <filesystem>
#include <optional>

#include "driver/project/members.h"
#include "service/client/service.h"

namespace passgym::driver {

// Of the object that the build has left, if `is_built` and there is one. Otherwise the launcher
// compiles it with `config`. Empty if that fails, or there is no `config`.
std::optional<double> BuiltSize(const Member::Variant& variant, bool is_built,
                                const std::optional<std::filesystem::path>& config,
                                service::Service& service);

// Of an object file or a linked file. Empty if it is neither, or is not there.
std::optional<double> SizeOfFile(const std::filesystem::path& file, service::Service& service);

}  // namespace passgym::driver
