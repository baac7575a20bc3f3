// Learning curves.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include <nlohmann/json.hpp>

namespace passgym::training {

struct CurveRow {
  std::string network;   // What is being trained, such as "modules".
  int64_t progress = 0;  // Epochs or steps.
  double loss = 0;
  // Mean gains: logarithms of a reference cost over the cost.
  double training = 0;
  double validation = 0;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(CurveRow, network, progress, loss, training, validation)
};

// Writes curves.csv and curves.html. `unit` is what progress counts, such as "epochs".
void WriteCurves(const std::filesystem::path& folder, std::span<const CurveRow> rows,
                 const std::string& unit);

// The part of a cost that a gain saves, in per cent.
double PercentSaved(double gain);

}  // namespace passgym::training
