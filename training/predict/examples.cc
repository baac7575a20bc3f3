#include "training/predict/examples.h"

#include <cmath>
#include <format>

#include "search/hyperparameters.h"

namespace passgym::training {

double SettingFor(models::SiteRole role, std::string_view name) {
  return search::Hyperparameter(std::format("predict_{}.{}", models::NameOf(role), name));
}

void GainTable::Add(const models::Predictor& predictor, models::SiteRole role,
                    const models::ProgramFeatures& features, const SearchLog& log) {
  const plan::Choices& choices = predictor[role].choices;
  std::map<std::string, size_t> places;
  for (const plan::Choice& choice : choices) places.emplace(choice.Text(), places.size());
  const models::Held start = models::StartOf(predictor, role);
  const double largest = SettingFor(role, "largest_gain");
  ++programs;
  for (const SiteLog& site : log.sites) {
    const bool is_module = role == models::SiteRole::kModule;
    if (site.role != role || (!is_module && !features.functions.contains(site.site))) continue;
    const double unit =
        is_module ? log.cost / 100 : models::BytesOfUnit(features.functions.at(site.site));
    models::Held held(choices.size());
    for (const std::string& name : site.held) {
      if (places.contains(name)) held[places.at(name)] = true;
    }
    std::map<models::Held, std::vector<float>> rows;
    for (auto [name, gain] : site.gains) {
      if (!places.contains(name)) continue;
      const size_t choice = places.at(name);
      // A flip back to the start is learnt as its reverse, so that no input tells of its own gain.
      models::Held before = held;
      if (held[choice] != start[choice]) {
        models::Flip(choices, choice, before);
        models::Held again = before;
        models::Flip(choices, choice, again);
        if (again != held) continue;
        gain = -gain;
      }
      rows.try_emplace(before, choices.size(), NAN).first->second[choice] =
          static_cast<float>(std::clamp(gain / unit, -largest, largest));
      ++flips;
    }
    for (const auto& [before, row] : rows) {
      inputs.Add(models::InputOf(features, role, site.site, start, before));
      gains.Add(row);
      shares.push_back(static_cast<float>(unit / log.cost));
    }
  }
}

}  // namespace passgym::training
