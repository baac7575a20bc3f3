#include "datasets/dataset.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <format>
#include <optional>

#include "service/support/text.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kScheme = "dataset://";
constexpr std::string_view kKernels = "kernels-v0";

struct NamedSplit {
  std::string_view name;
  std::string_view description;
  KernelSplit split;
};

constexpr NamedSplit kSplits[] = {
    {"train", "Seeds that end in 0 to 7, of families that are not test-only", KernelSplit::kTrain},
    {"validation", "Seeds that end in 8, of the same families", KernelSplit::kValidation},
    {"test", "Seeds that end in 9, and every seed of the test-only families", KernelSplit::kTest},
};

bool HasSeedsIn(const KernelFamily& family, std::optional<KernelSplit> split) {
  return !family.test_only || !split || split == KernelSplit::kTest;
}

// The parts of kernels-v0[/FAMILY[/SEED]] or kernels-v0/SPLIT[/FAMILY].
struct KernelPath {
  std::optional<KernelSplit> split;
  const KernelFamily* family = nullptr;
  std::optional<uint64_t> seed;
};

// Empty if `name` is not meant as one.
std::optional<KernelPath> ParseKernelPath(const std::string& name) {
  const bool has_scheme = Lowercase(name).starts_with(kScheme);
  std::vector<std::string> parts = Split(name.substr(has_scheme ? kScheme.size() : 0), '/');
  std::erase(parts, "");
  if (parts.empty() || Lowercase(parts[0]) != kKernels) {
    if (!has_scheme) return std::nullopt;
    throw InputError(std::format("{}: unknown dataset; there is {}{}", name, kScheme, kKernels));
  }
  KernelPath path;
  if (parts.size() > 1) {
    const auto* named = std::ranges::find(kSplits, Lowercase(parts[1]), &NamedSplit::name);
    if (named != std::end(kSplits)) {
      path.split = named->split;
      parts.erase(parts.begin() + 1);
    }
  }
  if (parts.size() > 1) {
    path.family = &FindByName(KernelFamilies(), parts[1], "kernel family");
    if (!HasSeedsIn(*path.family, path.split)) {
      throw InputError(std::format("{}: {} is a test-only family", name, path.family->name));
    }
  }
  if (parts.size() > 2) {
    if (path.split) {
      throw InputError(std::format("{}: a kernel's URI names no split, as in {}{}/matmul/17", name,
                                   kScheme, kKernels));
    }
    const char* end = parts[2].data() + parts[2].size();
    const auto [stop, error] = std::from_chars(parts[2].data(), end, path.seed.emplace());
    if (error != std::errc() || stop != end || parts.size() > 3) {
      throw InputError(name + ": a kernel's URI ends in its seed, a whole number below 2^64");
    }
  }
  return path;
}

Program KernelProgram(const KernelFamily& family, uint64_t seed,
                      const std::vector<std::string>& flags) {
  Kernel kernel = GenerateKernel(family, seed);
  return {.name = std::format("{}{}/{}/{}", kScheme, kKernels, family.name, seed),
          .text = std::move(kernel.source),
          .flags = flags,
          .kernel = std::move(kernel.call)};
}

std::vector<fs::path> ProgramFilesIn(const fs::path& directory) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(directory, fs::directory_options::skip_permission_denied)) {
    const bool hidden = entry.path().filename().native().starts_with('.');
    if (!hidden && entry.is_regular_file() && LanguageOf(entry)) files.push_back(entry);
  }
  if (files.empty()) throw InputError(directory.string() + ": no C, C++ or LLVM IR files in it");
  std::ranges::sort(files);
  return files;
}

}  // namespace

Program FindProgram(const std::string& name, const std::vector<std::string>& flags) {
  const std::optional<KernelPath> path = ParseKernelPath(name);
  if (!path) return Program::FromFile(name, flags);
  if (!path->seed) {
    throw InputError(std::format("{}: a dataset, not one program such as {}{}/matmul/17", name,
                                 kScheme, kKernels));
  }
  return KernelProgram(*path->family, *path->seed, flags);
}

std::vector<DatasetSummary> BuiltInDatasets() {
  std::vector<DatasetSummary> datasets = {{std::string(kKernels), "Generated C of every family"}};
  for (const NamedSplit& split : kSplits) {
    datasets.push_back(
        {std::format("{}/{}", kKernels, split.name), std::string(split.description)});
  }
  for (const KernelFamily& family : KernelFamilies()) {
    datasets.push_back(
        {std::format("{}/{}", kKernels, family.name),
         std::format("{}{}", family.description, family.test_only ? " (test-only)" : "")});
  }
  return datasets;
}

Dataset::Dataset(const std::vector<std::string>& names, std::vector<std::string> flags)
    : flags_(std::move(flags)) {
  if (names.empty()) throw InputError("the dataset is an empty list");
  for (const std::string& name : names) Add(name);
}

void Dataset::Add(const std::string& name) {
  const std::optional<KernelPath> path = ParseKernelPath(name);
  if (path && !path->seed) {
    for (const KernelFamily& family : KernelFamilies()) {
      if (path->family != nullptr && path->family != &family) continue;
      if (HasSeedsIn(family, path->split)) members_.emplace_back(Kernels{&family, path->split});
    }
  } else if (!path && fs::is_directory(name)) {
    for (const fs::path& file : ProgramFilesIn(name)) {
      members_.emplace_back(Program::FromFile(file, flags_));
    }
  } else if (!path && !fs::exists(name)) {
    throw InputError(std::format("{}: not a file, a directory or a dataset ({})", name,
                                 Join(Names(BuiltInDatasets()), ", ")));
  } else {
    members_.emplace_back(FindProgram(name, flags_));
  }
}

Program Dataset::Sample(Rng& rng) const {
  const auto& member = members_[rng.Below(members_.size())];
  if (const auto* program = std::get_if<Program>(&member)) return *program;
  const auto& [family, split] = std::get<Kernels>(member);
  uint64_t seed = rng.Next() >> 32;
  while (split && SplitOf(*family, seed) != split) seed = rng.Next() >> 32;
  return KernelProgram(*family, seed, flags_);
}

}  // namespace passgym
