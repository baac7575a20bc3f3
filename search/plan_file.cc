#include "search/plan_file.h"

#include <format>
#include <map>
#include <ranges>

#include "base/errors.h"
#include "base/files.h"
#include "datasets/corpus/cache.h"

namespace passgym::search {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostCachedPlans = 4000;

void DropOlderHalfIfFull(const fs::path& folder) {
  const std::vector<fs::path> files = base::FilesBelow(folder);
  if (files.size() <= kMostCachedPlans) return;
  std::error_code taken_by_another;
  std::multimap<fs::file_time_type, fs::path> by_age;
  for (const fs::path& file : files)
    by_age.emplace(fs::last_write_time(file, taken_by_another), file);
  for (const auto& [time, file] : by_age | std::views::take(files.size() / 2))
    fs::remove(file, taken_by_another);
}

}  // namespace

fs::path PlanFileBeside(const fs::path& output) { return output.string() + ".plan.json"; }

std::optional<fs::path> CachePlan(const plan::Replay& replay) try {
  const std::string text = replay.Text();
  const fs::path folder = fs::absolute(datasets::CacheDirectory() / "plans");
  fs::path file = folder / (base::Digest::Of(text).Hex().substr(0, 16) + ".json");
  base::MakeDirectories(folder);
  base::WriteFileAtomically(file, text);
  DropOlderHalfIfFull(folder);
  return file;
} catch (const base::Error&) {
  return std::nullopt;
}

plan::Plan ReadPlan(const fs::path& path) {
  const std::string text = base::ReadFile(path, plan::kMaxPlanBytes);
  try {
    return plan::ParsePlan(text);
  } catch (const base::InputError& error) {
    throw base::InputError(std::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace passgym::search
