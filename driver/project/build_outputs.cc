#include "driver/project/build_outputs.h"

#include <algorithm>

#include "driver/config.h"
#include "service/api/program.h"

namespace passgym::driver {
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

void BuildOutputs::AddLink(const fs::path& output, const fs::path& directory,
                           const std::vector<std::string>& words) {
  std::set<fs::path>& inputs = inputs_[output] = {output};  // A call may compile and link.
  for (const std::string& word : words) {
    if (word.ends_with(".o") || word.ends_with(".obj")) inputs.insert(SourceKey(directory / word));
  }
}

std::set<fs::path> BuildOutputs::WithSourcesForLinks(const std::set<fs::path>& sources) const {
  std::set<fs::path> all;
  for (const fs::path& source : sources) {
    const auto link = inputs_.find(source);
    if (link == inputs_.end()) {
      all.insert(source);
      continue;
    }
    const auto input = std::ranges::find_if(outputs_, [&](const auto& compiled) {
      return std::ranges::any_of(compiled.second,
                                 [&](const fs::path& made) { return link->second.contains(made); });
    });
    if (input != outputs_.end()) all.insert(input->first);
  }
  return all;
}

bool BuildOutputs::HasOutputOutside(const fs::path& source) const {
  const auto known = outputs_.find(source);
  return known != outputs_.end() &&
         !std::ranges::all_of(known->second,
                              [&](const fs::path& output) { return place_.Contains(output); });
}

bool BuildOutputs::CanInvalidate(const fs::path& source) const {
  if (inputs_.contains(source))
    return place_.Contains(source) || !TouchOf({source}).to_touch.empty();
  return place_.Contains(fs::weakly_canonical(source)) || !HasOutputOutside(source);
}

Invalidation BuildOutputs::InvalidationOf(const std::set<fs::path>& sources) const {
  Invalidation invalidation;
  std::ranges::copy_if(sources, std::back_inserter(invalidation.to_remove), [&](const auto& link) {
    return inputs_.contains(link) && place_.Contains(link);
  });
  for (const fs::path& source : WithSourcesForLinks(sources)) {
    if ((touched_.contains(source) || HasOutputOutside(source)) &&
        place_.Contains(fs::weakly_canonical(source)))
      invalidation.to_touch.push_back(source);
    if (!outputs_.contains(source)) continue;
    for (const fs::path& output : outputs_.at(source)) {
      // A database may be wrong about what is an output.
      if (!place_.Contains(output) || outputs_.contains(output) ||
          service::LanguageOf(output) == service::Language::kC || fs::is_directory(output))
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

Invalidation BuildOutputs::TouchOf(const std::set<fs::path>& sources) const {
  Invalidation invalidation;
  std::ranges::copy_if(
      WithSourcesForLinks(sources), std::back_inserter(invalidation.to_touch),
      [&](const fs::path& source) { return place_.Contains(fs::weakly_canonical(source)); });
  return invalidation;
}

void BuildOutputs::OutdateOthers() const {
  constexpr std::chrono::years kLongAgo{30};
  std::set<fs::path> compiled;
  for (const auto& [source, outputs] : outputs_) {
    compiled.insert(source);
    for (const fs::path& output : outputs) compiled.insert({output, LibtoolTargetOf(output)});
  }
  std::set<fs::path> sources;
  for (const fs::path& tree : place_.trees) {
    for (const fs::path& file : base::FilesBelow(tree)) {
      if (compiled.contains(file)) continue;
      if (service::LanguageOf(file) == service::Language::kC ||
          service::LanguageOf(file) == service::Language::kCxx)
        sources.insert(file);
      // Its source may lie outside. It is not removed, since it may have none.
      if (std::error_code ignored;
          (file.extension() == ".o" || file.extension() == ".lo") && !fs::is_symlink(file))
        fs::last_write_time(file, fs::file_time_type::clock::now() - kLongAgo, ignored);
    }
  }
  TouchOf(sources).Apply();
}

}  // namespace passgym::driver
