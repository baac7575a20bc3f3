// The programs that decisions are forced on. Each checks itself, or prints what it has computed.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "service/api/program.h"

namespace passgym::campaign {

struct Subject {
  service::Program program;  // What is compiled with the decisions.
  std::string main;          // A source that is compiled plainly and linked first, if there is one.
  std::vector<std::string> wrapped;    // Symbols for the linker's --wrap.
  bool is_shared = false;              // Whether `program` becomes a shared library.
  std::string facts;                   // The parameters of passgym-specialize, if it has its own.
  std::vector<std::string> targets;    // Empty for all.
  std::vector<std::string> decisions;  // That it was written for.
};

// Programs have names such as "own/floats/pow.c", "gcc/g++.dg/opt/cse1.C" and "csmith/7".
class Subjects {
 public:
  struct Source {
    std::vector<std::string> names;  // Never empty.
    double share;                    // Of the visits that go to a program drawn at random.
    bool is_own;
  };

  // Those whose names start with one of `prefixes`, less the excluded. Fetches GCC's tests if they
  // are among them. Throws InputError if none is.
  explicit Subjects(const std::vector<std::string>& prefixes);

  const std::vector<Source>& sources() const { return sources_; }
  bool Has(const std::string& name) const { return names_.contains(name); }
  Subject Get(const std::string& name) const;

 private:
  std::filesystem::path gcc_tests_;
  std::vector<Source> sources_;
  std::set<std::string> names_;
};

bool IsOwn(std::string_view name);

// Whether excluded.txt names it, or a folder above it.
bool IsExcluded(std::string_view name);

// A file in the campaign's own folder.
std::filesystem::path CampaignFile(const std::filesystem::path& name);

}  // namespace passgym::campaign
