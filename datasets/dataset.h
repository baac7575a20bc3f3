// Programs by name, and sets of them to draw episodes from.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "datasets/kernels/kernel.h"
#include "service/api/program.h"
#include "service/support/rng.h"

namespace passgym {

// A file, or a URI such as dataset://kernels-v0/matmul/17. Throws InputError.
Program FindProgram(const std::string& name, const std::vector<std::string>& flags = {});

struct DatasetSummary {
  std::string name;
  std::string description;
};

std::vector<DatasetSummary> BuiltInDatasets();

class Dataset {
 public:
  // Each name is a built-in dataset (with or without dataset://), a program, or a directory that
  // is searched for programs. Throws InputError.
  Dataset(const std::vector<std::string>& names, std::vector<std::string> flags);

  // Every file and every kernel family is equally likely.
  Program Sample(Rng& rng) const;

 private:
  struct Kernels {
    const KernelFamily* family;
    std::optional<KernelSplit> split;  // Empty for every seed.
  };

  void Add(const std::string& name);

  std::vector<std::variant<Program, Kernels>> members_;
  std::vector<std::string> flags_;
};

}  // namespace passgym
