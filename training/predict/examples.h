// Logs of searches as the rows that a predictor's network is fitted to.
#pragma once

#include <vector>

#include "models/predictor.h"
#include "training/learner.h"
#include "training/predict/teacher.h"

namespace passgym::training {

// From the table of search.toml for that network.
double SettingFor(models::SiteRole role, std::string_view name);

// A row is a site with some choices held.
struct GainTable {
  // Passes over the choices that the predictor lacks.
  void Add(const models::Predictor& predictor, models::SiteRole role,
           const models::ProgramFeatures& features, const SearchLog& log);

  Table inputs;
  Table gains;                // For each choice, or NaN if it was not tried.
  std::vector<float> shares;  // Of the program's cost, for each unit of gain.
  size_t programs = 0;
  size_t flips = 0;
};

}  // namespace passgym::training
