// What a build makes of each source, and so how to have it compile one again.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "driver/project/trial_tree.h"
#include "driver/project/workplace.h"

namespace passgym::driver {

// Sources go by their SourceKey. No file outside the trees is ever touched or removed.
class BuildOutputs {
 public:
  explicit BuildOutputs(const Workplace& place) : place_(place) {}

  void Add(const std::filesystem::path& source, const std::filesystem::path& output);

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
  const Workplace& place_;
  std::map<std::filesystem::path, std::set<std::filesystem::path>> outputs_;
  std::set<std::filesystem::path> touched_;
};

}  // namespace passgym::driver
