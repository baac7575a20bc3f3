#include "datasets/dataset.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <format>
#include <optional>
#include <set>

#include "base/text.h"
#include "datasets/clang_options.h"
#include "datasets/corpus/corpus.h"
#include "datasets/manifest.h"

namespace passgym::datasets {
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

bool IsCorpus(const std::string& dataset) {
  return std::ranges::count(kCorpusDatasets, dataset) > 0;
}

// The parts of a name between its slashes, the first being a built-in dataset's in lower case.
// Empty if `name` is not meant as one.
std::vector<std::string> BuiltInPath(const std::string& name) {
  const bool has_scheme = base::Lowercase(name).starts_with(kScheme);
  std::vector<std::string> parts = base::Split(name.substr(has_scheme ? kScheme.size() : 0), '/');
  std::erase(parts, "");
  if (!parts.empty()) {
    parts[0] = base::Lowercase(parts[0]);
    if (parts[0] == kKernels || parts[0] == kCsmithDataset || IsCorpus(parts[0])) return parts;
  }
  if (!has_scheme) return {};
  throw base::InputError(
      std::format("{0}: unknown dataset; there are {1}{2}, {1}{3}, {1}{4} and {1}{5}", name,
                  kScheme, kKernels, kCorpusDatasets[0], kCorpusDatasets[1], kCsmithDataset));
}

template <typename Seed>
std::optional<Seed> ParseSeed(const std::string& text) {
  Seed seed = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, seed);
  return error == std::errc() && stop == end ? std::optional(seed) : std::nullopt;
}

// The parts of kernels-v0[/FAMILY[/SEED]] or kernels-v0/SPLIT[/FAMILY].
struct KernelPath {
  std::optional<KernelSplit> split;
  const KernelFamily* family = nullptr;
  std::optional<uint64_t> seed;
};

KernelPath ParseKernelPath(const std::string& name, std::vector<std::string> parts) {
  KernelPath path;
  if (parts.size() > 1) {
    const auto* named = std::ranges::find(kSplits, base::Lowercase(parts[1]), &NamedSplit::name);
    if (named != std::end(kSplits)) {
      path.split = named->split;
      parts.erase(parts.begin() + 1);
    }
  }
  if (parts.size() > 1) {
    path.family = &base::FindByName(KernelFamilies(), parts[1], "kernel family");
    if (!HasSeedsIn(*path.family, path.split)) {
      throw base::InputError(std::format("{}: {} is a test-only family", name, path.family->name));
    }
  }
  if (parts.size() > 2) {
    if (path.split) {
      throw base::InputError(std::format("{}: a kernel's URI names no split, as in {}{}/matmul/17",
                                         name, kScheme, kKernels));
    }
    path.seed = ParseSeed<uint64_t>(parts[2]);
    if (!path.seed || parts.size() > 3) {
      throw base::InputError(name + ": a kernel's URI ends in its seed, a whole number below 2^64");
    }
  }
  return path;
}

std::string KernelUri(const KernelFamily& family, uint64_t seed) {
  return std::format("{}{}/{}/{}", kScheme, kKernels, family.name, seed);
}

service::Program KernelProgram(const KernelFamily& family, uint64_t seed,
                               const std::vector<std::string>& flags) {
  Kernel kernel = GenerateKernel(family, seed);
  return {.name = KernelUri(family, seed),
          .text = std::move(kernel.source),
          .flags = flags,
          .kernel = std::move(kernel.call)};
}

service::Program CsmithProgram(const std::string& name, const std::vector<std::string>& parts,
                               const std::vector<std::string>& flags) {
  if (parts.size() == 1) {
    throw base::InputError(std::format("{}: a dataset, not one program such as {}{}/17", name,
                                       kScheme, kCsmithDataset));
  }
  const std::optional<uint32_t> seed = ParseSeed<uint32_t>(parts[1]);
  if (!seed || parts.size() > 2) {
    throw base::InputError(name +
                           ": a Csmith program's URI ends in its seed, a whole number below 2^32");
  }
  return Csmith::Require().Generate(*seed, flags);
}

// Empty unless `name` is of the built-in corpus, or starts with a corpus manifest's path.
std::optional<CorpusName> AsCorpusName(const std::string& name,
                                       const std::vector<std::string>& parts) {
  if (parts.empty()) return CorpusName::FromPath(name);
  return IsCorpus(parts[0]) ? std::optional(CorpusName::BuiltIn(parts)) : std::nullopt;
}

// A linked program may have more inputs among its flags, as in a command for clang.
service::Program WithInputsApart(service::Program program) {
  if (!program.IsLinked()) return program;
  std::vector<std::string> in_order;
  for (const Option& option : OptionsIn(std::exchange(program.flags, {}))) {
    const std::string& word = option.front();
    const bool is_input = !word.empty() && !word.starts_with('-') && !word.starts_with('@');
    const bool has_place =
        is_input || word.starts_with("-l") || word.starts_with("-Wl,") || word == "-Xlinker";
    base::Append(has_place ? in_order : program.flags, option);
    if (is_input && service::LanguageOf(word) && word != program.name)
      program.more_sources.push_back(word);
  }
  if (program.language == service::Language::kLinkerInput &&
      std::ranges::count(in_order, program.name) == 0)
    program.link_flags.push_back(program.name);
  base::Append(program.link_flags, in_order);
  return program;
}

service::Program FileProgram(const fs::path& path, const std::vector<std::string>& flags) {
  if (service::LtoKindOf(flags) != service::LtoKind::kNone && std::ranges::count(flags, "-c") > 0)
    throw base::InputError(path.string() +
                           ": with -flto the result is a linked file; leave out -c or -flto");
  return WithInputsApart(HasManifestExtension(path) ? ReadManifest(path, flags)
                                                    : service::Program::FromFile(path, flags));
}

std::vector<fs::path> ProgramFilesIn(const fs::path& directory) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(directory, fs::directory_options::skip_permission_denied)) {
    if (entry.path().filename().native().starts_with('.') || !entry.is_regular_file()) continue;
    if (service::LanguageOf(entry) || (HasManifestExtension(entry) && IsMeantAsManifest(entry))) {
      files.push_back(entry);
    }
  }
  if (files.empty()) {
    throw base::InputError(directory.string() + ": no C, C++ or LLVM IR files or manifests in it");
  }
  std::ranges::sort(files);
  return files;
}

// A source that a manifest lists is not a program by itself as well.
std::vector<service::Program> ProgramsIn(const fs::path& directory,
                                         const std::vector<std::string>& flags) {
  std::vector<service::Program> programs;
  std::set<fs::path> listed;
  for (const fs::path& file : ProgramFilesIn(directory)) {
    const service::Program& program = programs.emplace_back(FileProgram(file, flags));
    if (program.manifest.empty()) continue;
    listed.insert(fs::canonical(program.name));
    for (const std::string& source : program.more_sources) listed.insert(fs::canonical(source));
  }
  std::erase_if(programs, [&](const service::Program& program) {
    return program.manifest.empty() && listed.contains(fs::canonical(program.name));
  });
  return programs;
}

[[noreturn]] void RefuseUnrunnable(const std::string& name) {
  throw base::InputError(name +
                         ": nothing to run; a manifest with [kernel] or [program] is needed");
}

}  // namespace

service::Program FindProgram(const std::string& name, const std::vector<std::string>& flags) {
  const std::vector<std::string> parts = BuiltInPath(name);
  if (const auto corpus = AsCorpusName(name, parts))
    return WithInputsApart(corpus->FindProgram(flags));
  if (parts.empty()) return FileProgram(name, flags);
  if (parts[0] == kCsmithDataset) return CsmithProgram(name, parts, flags);
  const KernelPath path = ParseKernelPath(name, parts);
  if (!path.seed) {
    throw base::InputError(std::format("{}: a dataset, not one program such as {}{}/matmul/17",
                                       name, kScheme, kKernels));
  }
  return KernelProgram(*path.family, *path.seed, flags);
}

std::vector<std::string> ListPrograms(const std::string& name, size_t limit_for_generated) {
  return Dataset({name}, {}).List(limit_for_generated);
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
  std::ranges::move(CorpusDatasets(), std::back_inserter(datasets));
  datasets.push_back({std::string(kCsmithDataset), "Random C programs from Csmith",
                      Csmith::Find() ? "" : "not installed"});
  return datasets;
}

Dataset::Dataset(const std::vector<std::string>& names, std::vector<std::string> flags,
                 bool runnable_only)
    : flags_(std::move(flags)) {
  if (names.empty()) throw base::InputError("the dataset is an empty list");
  for (const std::string& name : names) Add(name, runnable_only);
}

void Dataset::Add(const std::string& name, bool runnable_only) {
  const std::vector<std::string> parts = BuiltInPath(name);
  if (const auto corpus = AsCorpusName(name, parts)) {
    if (runnable_only) RefuseUnrunnable(name);
    std::ranges::transform(corpus->Programs(flags_), std::back_inserter(members_), WithInputsApart);
  } else if (parts.empty()) {
    AddFiles(name, runnable_only);
  } else if (parts[0] == kKernels) {
    AddKernels(name, parts);
  } else if (parts.size() == 1) {
    members_.emplace_back(Csmith::Require());
  } else {
    members_.emplace_back(CsmithProgram(name, parts, flags_));
  }
}

void Dataset::AddKernels(const std::string& name, const std::vector<std::string>& parts) {
  const KernelPath path = ParseKernelPath(name, parts);
  if (path.seed) {
    members_.emplace_back(KernelProgram(*path.family, *path.seed, flags_));
    return;
  }
  for (const KernelFamily& family : KernelFamilies()) {
    if (path.family != nullptr && path.family != &family) continue;
    if (HasSeedsIn(family, path.split)) members_.emplace_back(Kernels{&family, path.split});
  }
}

void Dataset::AddFiles(const std::string& name, bool runnable_only) {
  if (!fs::exists(name)) {
    throw base::InputError(std::format("{}: not a file, a directory or a dataset ({})", name,
                                       base::Join(base::Names(BuiltInDatasets()), ", ")));
  }
  std::vector<service::Program> programs =
      fs::is_directory(name) ? ProgramsIn(name, flags_) : std::vector{FileProgram(name, flags_)};
  if (runnable_only) {
    std::erase_if(programs,
                  [](const service::Program& program) { return !program.kernel && !program.main; });
  }
  if (programs.empty()) RefuseUnrunnable(name);
  for (service::Program& program : programs) members_.emplace_back(std::move(program));
}

service::Program Dataset::Sample(base::Rng& rng) const {
  const auto& member = members_[rng.Below(members_.size())];
  if (const auto* program = std::get_if<service::Program>(&member)) return *program;
  if (const auto* csmith = std::get_if<Csmith>(&member)) {
    return csmith->Generate(rng.Next() >> 32, flags_);
  }
  const auto& [family, split] = std::get<Kernels>(member);
  uint64_t seed = rng.Next() >> 32;
  while (split && SplitOf(*family, seed) != split) seed = rng.Next() >> 32;
  return KernelProgram(*family, seed, flags_);
}

std::vector<std::string> Dataset::List(size_t limit_for_generated) const {
  struct Generator {
    const Kernels* kernels;  // Null for Csmith.
    uint64_t next_seed = 0;
  };
  std::vector<std::string> names;
  std::vector<Generator> generators;
  for (const auto& member : members_) {
    if (const auto* program = std::get_if<service::Program>(&member)) {
      names.push_back(program->Label());
    } else {
      generators.push_back({std::get_if<Kernels>(&member)});
    }
  }
  for (size_t i = 0; i < limit_for_generated && !generators.empty(); ++i) {
    auto& [kernels, seed] = generators[i % generators.size()];
    if (kernels == nullptr) {
      names.push_back(std::format("{}{}/{}", kScheme, kCsmithDataset, seed++));
      continue;
    }
    while (kernels->split && SplitOf(*kernels->family, seed) != kernels->split) ++seed;
    names.push_back(KernelUri(*kernels->family, seed++));
  }
  return names;
}

}  // namespace passgym::datasets
