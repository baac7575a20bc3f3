// The links of a build, as members.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "driver/project/members.h"
#include "driver/trial.h"

namespace passgym::driver {

// One for each link with -flto. `sources` are the other members. Adds a note for what it leaves
// out.
std::vector<Member> LinkMembersOf(std::span<const CompileRecord> links,
                                  std::span<const Member> sources,
                                  const std::filesystem::path& root,
                                  std::vector<std::string>& notes);

// The sources with -flto that the link names, or whose objects it names. If it takes a library,
// also those that no link names.
std::vector<const Member*> InputsOf(const Member& link, std::span<const Member> members);

}  // namespace passgym::driver
