// What a build makes of each source, and so how to have it compile one again.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "driver/project/trial_tree.h"
#include "driver/project/workplace.h"

namespace passgym::driver {

// Sources go by their SourceKey. No file outside the trees is ever touched or removed.
class BuildOutputs {
 public:
  explicit BuildOutputs(const Workplace& place) : place_(place) {}

  void Add(const std::filesystem::path& source, const std::filesystem::path& output);

  // A link goes by its output. `words` are its command's, whose paths start from `directory`.
  void AddLink(const std::filesystem::path& output, const std::filesystem::path& directory,
               const std::vector<std::string>& words);

  // For a source that the build does not compile again just because its output is gone.
  void MustTouch(const std::filesystem::path& source) { touched_.insert(source); }

  bool HasOutputOutside(const std::filesystem::path& source) const;
  bool CanInvalidate(const std::filesystem::path& source) const;
  Invalidation InvalidationOf(const std::set<std::filesystem::path>& sources) const;
  // The same with no file removed.
  Invalidation TouchOf(const std::set<std::filesystem::path>& sources) const;

  std::set<std::filesystem::path> Sources() const;

  // For a build whose compiles are not known yet: every C or C++ file in the trees is made newer,
  // and every object file older. What the build has just compiled is left alone.
  void OutdateOthers() const;

 private:
  // With one source of each link in the link's place. A build may rename what it links, so that
  // removing that is not enough.
  std::set<std::filesystem::path> WithSourcesForLinks(
      const std::set<std::filesystem::path>& sources) const;

  const Workplace& place_;
  std::map<std::filesystem::path, std::set<std::filesystem::path>> inputs_;  // Of the links.
  std::map<std::filesystem::path, std::set<std::filesystem::path>> outputs_;
  std::set<std::filesystem::path> touched_;
};

}  // namespace passgym::driver
