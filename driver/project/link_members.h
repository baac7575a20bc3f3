// The links of a build, as members.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "driver/project/members.h"
#include "driver/trial.h"

namespace passgym::driver {

// One for each link with -flto. `sources` are the other members, which get their `links`. Adds a
// note for what it leaves out.
std::vector<Member> LinkMembersOf(std::span<const CompileRecord> links, std::span<Member> sources,
                                  const std::filesystem::path& root,
                                  std::vector<std::string>& notes);

std::vector<const Member*> InputsOf(const Member& link, std::span<const Member> members);

}  // namespace passgym::driver
