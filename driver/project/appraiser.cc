#include "driver/project/appraiser.h"

#include <cmath>

#include "base/text.h"
#include "datasets/dataset.h"
#include "search/evaluator.h"

namespace passgym {
namespace {

Pipeline PipelineOf(const Choice& choice, Problem& problem) {
  Pipeline pipeline;
  for (const Action& action :
       ActionsIn(choice.passes.empty() ? kBaselineAction : choice.passes, *problem.service()))
    pipeline.steps.push_back(problem.StepFor(action));
  return pipeline;
}

}  // namespace

Appraiser::Appraiser(const Member& member, const JobOptions& options,
                     std::shared_ptr<Service> service)
    : member_(member), loader_(std::move(service), FindObjective(options.objective).goal) {
  for (const Member::Variant& variant : member.variants) {
    problems_.push_back(std::make_unique<Problem>(
        FindObjective(options.objective), loader_.service(),
        loader_.Load(FindProgram(variant.program, variant.flags)), options.liberties));
  }
}

Problem& Appraiser::ProblemFor(size_t variant, const Choice& choice) {
  Problem& plain = *problems_[variant];
  if (choice.flags.empty()) return plain;
  std::unique_ptr<Problem>& flagged = flagged_[{variant, choice.flags}];
  if (!flagged) {
    const std::string& program = member_.variants[variant].program;
    std::vector<std::string> flags = member_.variants[variant].flags;
    Append(flags, choice.flags);
    flagged =
        std::make_unique<Problem>(plain.objective(), plain.service(),
                                  loader_.Load(FindProgram(program, flags)), plain.liberties());
  }
  return *flagged;
}

Session Appraiser::After(size_t variant, const Choice& choice) {
  Problem& problem = ProblemFor(variant, choice);
  if (choice.passes.empty()) return problem.FallbackSession();
  Session session = problem.After(PipelineOf(choice, problem));
  problem.Judge(session);
  return session;
}

double Appraiser::Ratio(const Choice& choice) try {
  std::vector<double> ratios;
  for (size_t variant = 0; variant < problems_.size(); ++variant) {
    Problem& problem = *problems_[variant];
    Session session = After(variant, choice);
    problem.Check(session);
    const double baseline = problem.BaselineCost();
    ratios.push_back(baseline > 0 ? std::max(problem.Cost(session) / baseline, 1e-6) : 1);
  }
  return GeometricMean(ratios);
} catch (const CompilerFailure&) {
  return kRejected;
}

std::vector<Figure> Appraiser::Settle(const Choice& choice) {
  std::vector<Figure> figures;
  for (size_t variant = 0; variant < problems_.size(); ++variant) {
    Problem& problem = *problems_[variant];
    TestBed& bed = problem.bed();
    Service& service = *problem.service();
    Session session = After(variant, choice);
    const std::string object = session.Export(Format::kObject);
    if (problem.objective().IsTimed()) {
      const Timing timing = bed.Measure(object, kReportedPrecision, kReportPatience);
      for (size_t place = 0; const std::string& name : bed.CaseNames()) {
        const auto [baseline, cost] = timing.OfCase(place++).seconds;
        figures.push_back({name, baseline, choice.IsBaseline() ? baseline : cost});
      }
      continue;
    }
    if (bed.Obstacle().empty()) bed.Check(object);
    Figure& figure = figures.emplace_back(
        Figure{.part = problems_.size() > 1 ? std::format("compile {}", variant + 1) : ""});
    if (problem.objective().source == Objective::Source::kObjectSize) {
      const std::string plain = CompilePlainly(*problem.unit(), Format::kObject, service.options());
      figure.baseline = static_cast<double>(service.ObjectSize(plain));
      figure.cost = static_cast<double>(service.ObjectSize(object));
    } else {
      figure.baseline = problem.BaselineCost();
      figure.cost = problem.Cost(session);
    }
  }
  return figures;
}

Choice Appraiser::SpelledOut(Choice choice) {
  if (choice.passes.empty()) return choice;
  Problem& problem = ProblemFor(0, choice);
  choice.passes = PipelineOf(choice, problem).Text();
  choice.is_verbatim = true;
  return choice;
}

std::string Appraiser::Expand(const std::string& word) {
  const std::string step = problems_.front()->StepFor({word, word});
  return step == Pipeline().Text() ? "" : step;
}

std::string Appraiser::Digest() const {
  std::string digests;
  for (const auto& problem : problems_)
    digests += problem->unit()->SourceDigest() + Join(problem->unit()->cc1_args, " ");
  return digests;
}

}  // namespace passgym
