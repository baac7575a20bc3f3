#include "benchmarks/search_speed.h"

#include <algorithm>
#include <array>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "base/text.h"
#include "benchmarks/measuring.h"
#include "service/api/timing.h"
#include "service/client/clang.h"
#include "service/client/installation.h"

namespace passgym::benchmarks {
namespace {

using Json = nlohmann::ordered_json;

struct Priced {
  plan::Pipeline pipeline;
  std::optional<double> size;  // Unless the search asked only for its functions' sizes.
};

// Settings that clang keeps outside the module: how its -cc1 line says them, and how llc does.
constexpr auto kLlcSpellings = std::to_array<std::pair<const char*, const char*>>({
    {"-faddrsig", "-addrsig"},
    {"-fdata-sections", "-data-sections"},
    {"-femulated-tls", "-emulated-tls"},
    {"-ffp-contract=fast", "-fp-contract=fast"},
    {"-ffunction-sections", "-function-sections"},
    {"-fno-zero-initialized-in-bss", "-nozero-initialized-in-bss"},
});

// Clang's back end works at -O2 under -Oz. The functions' attributes ask for size, and name the
// CPU.
std::vector<std::string> LlcCommand(const service::Unit& unit, const plan::Pipeline& pipeline) {
  std::vector<std::string> command = {service::Clang::Find().ToolPath("llc"), "-O2",
                                      "-filetype=obj"};
  for (const auto& [cc1, llc] : kLlcSpellings) {
    if (std::ranges::count(unit.cc1_args, cc1) > 0) command.emplace_back(llc);
  }
  base::Append(command, unit.opt_args);
  base::Append(command, pipeline.Options());
  if (pipeline.NeedsPluginInBackEnd())
    command.push_back("-load-pass-plugin=" + service::PluginPath());
  return command;
}

void TimeStockTools(const search::JobOptions& options, const std::vector<Priced>& candidates,
                    SearchSpeedRow& row) {
  search::Job job(options);
  const service::Unit& unit = *job.problem().unit();
  if (unit.link) throw base::InputError("opt and llc cannot stand for a link; leave out -flto");
  double seconds = 0;
  for (int i = 0; i < row.sampled; ++i) {
    const Priced& candidate = candidates[(2 * i + 1) * candidates.size() / row.sampled / 2];
    const plan::Pipeline pipeline = job.problem().contract().Around(candidate.pipeline);
    std::vector<std::string> opt = {service::Clang::Find().ToolPath("opt")};
    base::Append(opt, service::OptArgs(unit, pipeline, options.service));
    const std::vector<std::string> llc = LlcCommand(unit, pipeline);
    const base::Clock::time_point start = base::Clock::now();
    const std::string object = Output(llc, Output(opt, unit.bitcode));
    seconds += SecondsSince(start);
    const auto size = static_cast<double>(job.problem().service()->ObjectSize(object));
    if (candidate.size) ++row.compared;
    if (size == candidate.size) ++row.same_size;
  }
  row.stock_rate = row.sampled / seconds;
}

SearchSpeedRow Measure(const SearchSpeedOptions& options, const std::string& program,
                       std::string& llvm) {
  SearchSpeedRow row{.program = program};
  std::vector<Priced> priced;
  base::Clock::time_point first;
  base::Clock::time_point last;
  const search::TuneOptions tune{
      .job = {.program = program, .flags = options.flags},
      .strategy = options.strategy,
      .budget = options.budget,
      .seed = options.seed,
      .on_trial = [&](const plan::Pipeline& pipeline, std::optional<double> cost) {
        last = base::Clock::now();
        if (row.candidates++ == 0) first = last;
        if (cost != search::kRejected) priced.push_back({pipeline, cost});
      }};
  const base::Clock::time_point start = base::Clock::now();
  llvm = search::Tune(tune).llvm;
  row.tune_rate = row.candidates / SecondsSince(start);
  if (priced.size() < 2) {
    throw base::InputError(program + ": fewer than two candidates got a size; raise the budget");
  }
  row.search_rate = (row.candidates - 1) / base::Seconds(last - first).count();
  row.rejected = row.candidates - static_cast<int>(priced.size());
  row.sampled = std::min(options.sample, row.candidates - row.rejected);
  TimeStockTools(tune.job, priced, row);
  return row;
}

SearchSpeedRow Overall(const std::vector<SearchSpeedRow>& rows) {
  using Row = SearchSpeedRow;
  Row all{.program = "all"};
  for (const auto count :
       {&Row::candidates, &Row::rejected, &Row::sampled, &Row::compared, &Row::same_size}) {
    for (const Row& row : rows) all.*count += row.*count;
  }
  for (const auto rate : {&Row::search_rate, &Row::tune_rate, &Row::stock_rate}) {
    std::vector<double> rates(rows.size());
    std::ranges::transform(rows, rates.begin(), rate);
    all.*rate = service::GeometricMean(rates);
  }
  return all;
}

Json JsonOf(const SearchSpeedRow& row) {
  return {{"program", row.program},
          {"candidates", row.candidates},
          {"rejected", row.rejected},
          {"sampled", row.sampled},
          {"compared", row.compared},
          {"same_size", row.same_size},
          {"candidates_per_second",
           {{"search", row.search_rate}, {"tune", row.tune_rate}, {"stock", row.stock_rate}}},
          {"search_speedup", row.search_rate / row.stock_rate},
          {"tune_speedup", row.tune_rate / row.stock_rate}};
}

}  // namespace

SearchSpeedReport BenchmarkSearchSpeed(const SearchSpeedOptions& options) {
  if (options.sample < 1) throw base::InputError("the sample must be at least 1");
  const std::vector<std::string> programs = ProgramsOrKernels(options.programs);
  SearchSpeedReport report;
  for (const std::string& program : programs) {
    report.rows.push_back(Measure(options, program, report.llvm));
    if (options.on_progress) {
      options.on_progress(static_cast<double>(report.rows.size()) /
                          static_cast<double>(programs.size()));
    }
  }
  report.all = Overall(report.rows);
  return report;
}

std::string SearchSpeedReport::ToJson() const {
  Json json = {{"format_version", 1}, {"llvm", llvm}, {"all", JsonOf(all)}};
  for (const SearchSpeedRow& row : rows) json["programs"].push_back(JsonOf(row));
  return base::JsonText(json, 2);
}

}  // namespace passgym::benchmarks
