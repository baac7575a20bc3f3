#include "driver/project/build_outputs.h"

#include <algorithm>

#include "driver/config.h"
#include "service/api/program.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;

// With libtool, the target that Make knows is x.lo, and x.o and .libs/x.o are made on the way.
fs::path LibtoolTargetOf(const fs::path& output) {
  const fs::path directory = output.parent_path();
  return (directory.filename() == ".libs" ? directory.parent_path() : directory) /
         output.stem().concat(".lo");
}

}  // namespace

void BuildOutputs::Add(const fs::path& source, const fs::path& output) {
  std::set<fs::path>& outputs = outputs_[source];
  if (output != "/dev/null") outputs.insert(SourceKey(output));
}

bool BuildOutputs::HasOutputOutside(const fs::path& source) const {
  const auto known = outputs_.find(source);
  return known != outputs_.end() &&
         !std::ranges::all_of(known->second,
                              [&](const fs::path& output) { return place_.Contains(output); });
}

bool BuildOutputs::CanInvalidate(const fs::path& source) const {
  return place_.Contains(fs::weakly_canonical(source)) || !HasOutputOutside(source);
}

Invalidation BuildOutputs::InvalidationOf(const std::set<fs::path>& sources) const {
  Invalidation invalidation;
  for (const fs::path& source : sources) {
    if ((touched_.contains(source) || HasOutputOutside(source)) &&
        place_.Contains(fs::weakly_canonical(source)))
      invalidation.to_touch.push_back(source);
    if (!outputs_.contains(source)) continue;
    for (const fs::path& output : outputs_.at(source)) {
      // A database may be wrong about what is an output.
      if (!place_.Contains(output) || outputs_.contains(output) ||
          LanguageOf(output) == Language::kC || fs::is_directory(output))
        continue;
      invalidation.to_remove.push_back(LibtoolTargetOf(output));
      invalidation.to_remove.push_back(output);
    }
  }
  return invalidation;
}

std::set<fs::path> BuildOutputs::Sources() const {
  std::set<fs::path> sources;
  for (const auto& [source, outputs] : outputs_) sources.insert(source);
  return sources;
}

std::vector<fs::path> BuildOutputs::FilesInTrees() const {
  std::vector<fs::path> files;
  for (const fs::path& tree : place_.trees)
    std::ranges::move(FilesBelow(tree), std::back_inserter(files));
  return files;
}

bool BuildOutputs::HasStrayObject() const {
  std::set<fs::path> known;
  for (const auto& [source, outputs] : outputs_) known.insert(outputs.begin(), outputs.end());
  return std::ranges::any_of(FilesInTrees(), [&](const fs::path& file) {
    return file.extension() == ".o" && !known.contains(file);
  });
}

std::vector<fs::path> BuildOutputs::PossibleSources() const {
  std::vector<fs::path> files = FilesInTrees();
  std::erase_if(files, [&](const fs::path& file) {
    return (LanguageOf(file) != Language::kC && LanguageOf(file) != Language::kCxx) ||
           !place_.Contains(fs::weakly_canonical(file));
  });
  return files;
}

}  // namespace passgym
