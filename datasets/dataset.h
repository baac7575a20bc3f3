// Programs by name, and sets of them to draw episodes from.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/rng.h"
#include "datasets/csmith.h"
#include "datasets/kernels/kernel.h"
#include "datasets/summary.h"
#include "service/api/program.h"

namespace passgym::datasets {

// A source or IR file, a manifest, or a URI such as dataset://kernels-v0/matmul/17. A corpus
// is fetched on first use. Throws InputError, or ToolchainError for a dataset that cannot be had.
service::Program FindProgram(const std::string& name, const std::vector<std::string>& flags = {});

// The programs of a built-in dataset or a directory, or a single one, as names for FindProgram and
// in a fixed order. An endless dataset gives its first `limit_for_generated`, spread over families.
std::vector<std::string> ListPrograms(const std::string& name, size_t limit_for_generated);

// Downloads nothing.
std::vector<DatasetSummary> BuiltInDatasets();

class Dataset {
 public:
  // Each name is a built-in dataset (with or without dataset://), a corpus manifest, a program, or
  // a directory that is searched for programs. With `runnable_only`, programs that do not say how
  // they run are left out, and each name must still give one. Throws as FindProgram does.
  Dataset(const std::vector<std::string>& names, std::vector<std::string> flags,
          bool runnable_only = false);

  // Every program, every kernel family and Csmith are equally likely.
  service::Program Sample(base::Rng& rng) const;

  // As ListPrograms. The generated programs come last.
  std::vector<std::string> List(size_t limit_for_generated) const;

 private:
  struct Kernels {
    const KernelFamily* family;
    std::optional<KernelSplit> split;  // Empty for every seed.
  };

  void Add(const std::string& name, bool runnable_only);
  void AddKernels(const std::string& name, const std::vector<std::string>& parts);
  void AddFiles(const std::string& name, bool runnable_only);

  std::vector<std::variant<service::Program, Kernels, Csmith>> members_;
  std::vector<std::string> flags_;
};

}  // namespace passgym::datasets
