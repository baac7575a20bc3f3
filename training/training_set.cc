#include "training/training_set.h"

#include <algorithm>
#include <format>
#include <mutex>
#include <set>

#include "base/parallel.h"
#include "base/text.h"
#include "datasets/dataset.h"

namespace passgym::training {
namespace {

constexpr size_t kHeldOutOneIn = 8;
constexpr size_t kMostNotes = 5;

// Nothing unless each has one, as corpus-v0/train has corpus-v0/validation.
std::vector<std::string> CounterpartsOf(const std::vector<std::string>& datasets) {
  std::vector<std::string> counterparts;
  for (const std::string& dataset : datasets) {
    const std::string name = base::Lowercase(dataset);
    const size_t end = std::min(name.find('@'), name.size());
    if (std::filesystem::exists(dataset) || !name.substr(0, end).ends_with("/train")) return {};
    counterparts.push_back(name.substr(0, name.rfind('/')) + "/validation" + name.substr(end));
  }
  return counterparts;
}

}  // namespace

TrainingSet::TrainingSet(const TrainOptions& options, const TrainingEffort& effort)
    : options_(options), datasets_(options.dataset) {
  if (datasets_.empty()) {
    const bool is_generated =
        options.is_quick || env::FindObjective(options.job.objective).goal == plan::Goal::kSpeed;
    datasets_ = {is_generated         ? "kernels-v0/train"
                 : options.Predicts() ? "corpus-v1/train@mixed"
                                      : "corpus-v0/train"};
  }
  const std::vector<std::string> validation =
      options.validation.empty() ? CounterpartsOf(datasets_) : options.validation;
  if (!validation.empty()) validation_ = Draw(validation, effort.validation_programs, std::nullopt);
  training_ = Draw(datasets_, effort.programs, options.max_instructions);
  if (validation.empty()) {
    const size_t count =
        std::min<size_t>(1 + (training_.size() - 1) / kHeldOutOneIn, effort.validation_programs);
    validation_.assign(training_.end() - static_cast<ptrdiff_t>(count), training_.end());
  }
  std::vector<ListedProgram> apart = training_;
  std::erase_if(apart, [&](const ListedProgram& entry) {
    return std::ranges::count(validation_, entry.source, &ListedProgram::source) > 0;
  });
  if (apart.empty()) {
    options.on_note(
        "every training program is also a validation program, so the scores say nothing of other "
        "code");
  } else {
    training_ = std::move(apart);
  }
}

std::vector<ListedProgram> TrainingSet::Draw(const std::vector<std::string>& datasets, size_t count,
                                             std::optional<int64_t> max_instructions) const {
  const bool is_timed = env::FindObjective(options_.job.objective).IsTimed();
  std::vector<ListedProgram> listed;
  for (const std::string& name :
       datasets::Dataset(datasets, options_.job.flags, is_timed).List(count))
    listed.push_back({name});
  base::Rng rng(options_.seed);
  rng.Shuffle(listed);

  std::vector<ListedProgram> drawn;
  std::vector<std::string> faults;
  std::set<std::string> sources;
  for (std::span rest = listed; !rest.empty() && drawn.size() < count;) {
    const std::span batch = rest.first(std::min(rest.size(), count - drawn.size()));
    rest = rest.subspan(batch.size());
    std::vector<std::string> errors(batch.size());
    ForEach("loading " + base::Join(datasets, ", "), batch,
            [&](size_t index, const search::JobOptions& options) {
              // These never change, and loading them all would be a sixth of the work.
              if (options_.Predicts() && !max_instructions &&
                  options.program.starts_with("dataset://corpus-v1/")) {
                batch[index].source =
                    base::Digest::Of(options.program).Then(base::Join(options.flags, "\n")).Hex();
                return;
              }
              try {
                search::Job job(options);
                const service::Unit& unit = *job.problem().unit();
                if (unit.start.instructions >
                    max_instructions.value_or(service::kMaxProgramInstructions))
                  return;
                job.problem().bed().Obstacle();  // Throws if the baseline fails when it is run.
                if (is_timed) job.problem().BaselineCost();
                if (unit.start.instructions > 0) batch[index].source = unit.SourceDigest();
              } catch (const base::InputError& error) {
                errors[index] = error.what();
              } catch (const service::CompilerFailure& error) {
                errors[index] = options.program + ": " + error.failure().Summary();
              }
            });
    for (size_t i = 0; i < batch.size(); ++i) {
      if (!errors[i].empty()) faults.push_back(errors[i]);
      if (!batch[i].source.empty() && sources.insert(batch[i].source).second)
        drawn.push_back(batch[i]);
    }
  }
  if (drawn.empty()) {
    throw base::InputError(
        faults.empty() ? base::Join(datasets, ", ") +
                             ": no program has code, and is within the limit on instructions"
                       : faults.front());
  }
  for (size_t i = 0; i < std::min(faults.size(), kMostNotes); ++i)
    options_.on_note("left out " + faults[i]);
  if (faults.size() > kMostNotes)
    options_.on_note("left out " + base::Count(faults.size() - kMostNotes, "more program"));
  return drawn;
}

void TrainingSet::ForEach(const std::string& stage, std::span<const ListedProgram> listed,
                          const std::function<void(size_t, const search::JobOptions&)>& task,
                          const search::Cluster* cluster) const {
  std::mutex mutex;
  double done = 0;
  options_.on_progress(stage, 0);
  base::InParallel(listed.size(), cluster != nullptr ? cluster->threads() : options_.jobs,
                   options_.job.service.heartbeat,
                   [&](size_t index, const base::Heartbeat& heartbeat) {
                     search::JobOptions job = options_.job;
                     job.program = listed[index].name;
                     job.service.heartbeat = heartbeat;
                     job.service.company.has_spare_cores = options_.jobs == 1;
                     std::string fault;
                     try {
                       task(index, job);
                     } catch (const service::CompilerFailure& error) {
                       fault = error.failure().Summary();
                     } catch (const base::InputError& error) {
                       if (!options_.Predicts()) throw;  // The other algorithms have loaded it.
                       fault = base::FirstError(error.what());
                     }
                     const std::scoped_lock lock(mutex);
                     if (!fault.empty())
                       options_.on_note(std::format("left out {}: {}", job.program, fault));
                     options_.on_progress(stage, ++done / static_cast<double>(listed.size()));
                   });
}

}  // namespace passgym::training
