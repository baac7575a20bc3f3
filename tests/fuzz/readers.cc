#include "tests/fuzz/readers.h"

#include <sys/socket.h>

#include <array>
#include <stdexcept>

#include "base/text.h"
#include "cli/launcher_options.h"
#include "datasets/manifest.h"
#include "driver/compile_flags.h"
#include "driver/config.h"
#include "models/neighbours.h"
#include "models/policy_file.h"
#include "models/policy_message.h"
#include "plan/lowering.h"
#include "plan/plan_json.h"
#include "search/feature_extractor.h"
#include "search/policy_file.h"
#include "service/client/unit.h"
#include "service/proto/calls.h"
#include "service/proto/listings.h"
#include "service/proto/wire.h"
#include "tests/support/policies.h"

namespace passgym::test {
namespace {

using Inputs = std::vector<std::string>;

void Require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

// What we wrote ourselves must not be refused.
auto ReadBack(const auto& read) try { return read(); } catch (const InputError& error) {
  throw std::logic_error(error.what());
}

const TempDir& FuzzFolder() {
  static const TempDir folder;
  [[maybe_unused]] static const std::array files = {
      folder.Write("a.c", ""), folder.Write("b.cpp", ""), folder.Write("in/data", "12345678")};
  return folder;
}

void UseUnit(const Unit& unit) {
  Require(unit.HeapBytes() > 0 && !unit.program.Parts().empty(), "it has no source");
  Require(ReadBack([&] { return Unit::Parse(unit.Serialize()); }).IsSameAs(unit),
          "it changes when it is stored");
  if (!unit.program.kernel) return;
  const KernelCall& call = *unit.program.kernel;
  for (const auto* cases : {&call.cases, &call.check_cases}) {
    for (const Case& values : *cases)
      Require(call.Objection(values).empty() && !call.Describe(values).empty(), "a bad case");
  }
}

Program ProgramIn(const std::string& manifest) {
  return ReadManifest(FuzzFolder().Write("fuzzed.toml", manifest), {});
}

void FuzzManifest(const std::string& bytes) { UseUnit({.program = ProgramIn(bytes)}); }

Inputs ManifestSeeds() {
  return {R"toml(format_version = 1
sources = ["a.c"]
flags = ["-Iin", "-include", "in/data", "-x", "c"]
[kernel]
entry = "f"
returns = "f64"
args = [
  { name = "n", type = "i64" },
  { name = "s", type = "f32", value = 0.5 },
  { name = "a", type = "i32", shape = ["n", 2], range = [0, "2 * (n - 1) / 3"] },
  { name = "b", type = "u8", shape = [8], file = "in/data", output = true },
  { name = "p", null = true },
]
cases = [{ n = 61 }, { n = 4096, s = 2 }]
check_cases = [{ n = 1 }]
)toml",
          R"(sources = ["a.c", "b.cpp"]
link_flags = ["-lm", "-L", "in"]
[program]
stdin = "in/data"
compare = ["stdout", "stderr"]
cases = [{ args = ["--top", 10] }, { args = "x", stdin = "a.c" }]
)"};
}

const std::string kPrintedJobs = R"(clang version 22.1.0
clang: warning: argument unused during compilation: '-L.'
 "/bin/clang" "-cc1" "-triple" "x86_64" "-E" "-o" "a.i" "-x" "c" "src/a.c"
 "/bin/clang" "-cc1" "-triple" "x86_64" "-emit-obj" "-O2" "-include-pch" "a.h.pch" "-flto=thin" "-mllvm" "-enable-ipra" "-o" "a b.o" "-x" "cpp-output" "a.i"
 "/bin/ld" "-o" "a.out" "a b.o"
)";

// Passes that need spelling out would start clang, so all are taken as they stand.
void PlanEach(const JobList& list, FileSettings file) {
  static const Clang clang("/bin/sh", kPrintedJobs);
  const auto take_verbatim = [](CompileSettings& settings) {
    settings.passes = settings.passes.value_or("no-op-module");
    settings.is_verbatim = true;
    settings.suggests = false;
    settings.predictor.reset();
  };
  take_verbatim(file.settings);
  for (FunctionSettings& function : file.functions) take_verbatim(function.settings);
  for (size_t i = 0; i < list.jobs.size(); ++i) {
    const ClangJob& job = list.jobs[i];
    job.ReadsStandardInput();
    if (!job.Optimises()) continue;
    list.SourceOf(i);
    list.ProductOf(i);
    job.ArgsFor("-emit-llvm-bc");
    Require(!FlagsFor({clang, job.InputArgs(), list, i, ""}, file).IsEmpty(), "no pipeline");
  }
}

void FuzzConfiguration(const std::string& bytes) {
  static const JobList list = JobList::Printed(kPrintedJobs);
  const Config config(bytes, "passgym.toml", "/project");
  for (const char* source : {"/project/src/hot/a.c", "/b.cpp", "-"}) {
    config.TunedFor(source, Subject::kLink);
    FileSettings file = config.For(source, true);
    file.settings.goal.reset();  // Another level would need the header's text.
    PlanEach(list, file);
  }
}

Inputs ConfigurationSeeds() {
  return {R"toml(format_version = 1
[default]
objective = "size"
flags = "-DA"
[[tuned]]
pattern = ["./src/**/a.c", "/*.cpp"]
opt_passes = '''
passgym-option<enable-ipra>,function(sroa,
passgym-loops<jam=4>)'''
[[file]]
pattern = "-"
suggest = "size"
mllvm = ["--force-vector-width=4"]
[[function]]
name = ["f*"]
pattern = "src/"
passes = "sroa gvn"
fast_math = ["reassoc", "nsz"]
)toml"};
}

// The first line is PASSGYM_OPTIONS, and the rest what clang makes of the arguments.
void FuzzLauncher(const std::string& bytes) {
  const size_t end = std::min(bytes.find('\n'), bytes.size());
  LaunchOptions options;
  ReadLauncherOptions(bytes.substr(0, end), options);
  PlanEach(JobList::Printed(bytes.substr(end)), {options.settings});
}

Inputs LauncherSeeds() {
  return {"--passes 'sroa \"gvn\"' -mllvm=-a=1 --fast-math=nsz --config none\n" + kPrintedJobs,
          "--suggest runtime --fast-math\n \"c\" \"-cc1\" \"-emit-llvm\" \"-x\" \"ir\" \"-\"\n"};
}

// Few changes get past a file's checksum, so bytes may also stand for the message inside.
void FuzzPolicy(const std::string& bytes) {
  const std::filesystem::path file = FuzzFolder().Write("fuzzed.policy", bytes);
  const bool is_file = bytes.find("passgym policy") != bytes.npos;
  if (!is_file) WritePolicy(file, DecodePolicy(bytes));
  const Policy policy = is_file ? ReadPolicy(file) : ReadBack([&] { return ReadPolicy(file); });
  const auto score = [](const std::shared_ptr<const Scorer>& scorer) {
    if (scorer == nullptr) return;
    const std::vector<float> input(scorer->inputs(), 1);
    Require(scorer->Scores(input).size() == scorer->outputs(), "another number of scores");
  };
  if (const auto* ranking = std::get_if<Ranking>(&policy.body)) {
    score(ranking->modules.scorer);
    score(ranking->functions.scorer);
  } else if (const auto* predictor = std::get_if<Predictor>(&policy.body)) {
    for (const Predictor::Part& part : predictor->parts) score(part.network);
  } else {
    score(std::get<Stepping>(policy.body).scorer);
  }
}

Inputs PolicySeeds() {
  const auto stepping = SteppingPolicy({"sroa", "gvn"}, 3);
  const auto ranking =
      RankingPolicy({Steps({"sroa"}, {"-a"})}, {{{}, {{AnyFunction(), {{"dce"}}}}}});
  const std::vector<float> row(kFeatureCount, 1);
  std::get<Ranking>(ranking->body).modules.scorer =
      std::make_shared<Neighbours>(Normalisation{row, row}, row, std::vector{1.0F}, 1);
  WritePolicy(FuzzFolder() / "seed.policy", *stepping);
  return {EncodePolicy(*stepping), EncodePolicy(*ranking),
          PredictorFileOf(*PredictingPolicy({{"sink", 1}})),
          ReadFile(FuzzFolder() / "seed.policy", kMaxPolicyBytes)};
}

// Requests and responses take turns.
void FuzzProtocol(const std::string& bytes) {
  auto [near, far] = SocketPair();
  send(far.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  far = Fd();
  Channel channel(std::move(near));
  proto::Request request;
  proto::Response response;
  if (!channel.Receive(request)) throw InputError("no request");
  do {
    UseUnit({.program = {.kernel = FromProto(request.open_bench().call())}});
    if (!channel.Receive(response)) throw InputError("no response");
    Require(!FromProto(response.failure()).Summary().empty(), "a failure has no name");
    for (const auto& function : response.listing().functions()) FromProto(function);
  } while (channel.Receive(request));
}

Inputs ProtocolSeeds() {
  proto::Request request;
  ToProto(*ProgramIn(ManifestSeeds()[0]).kernel, request.mutable_open_bench()->mutable_call());
  proto::Response failed;
  failed.mutable_failure()->set_kind(static_cast<int>(Failure::Kind::kWrongOutput));
  proto::Response listed;
  ToProto(FunctionListing{.name = "f"}, listed.mutable_listing()->add_functions());
  auto [near, far] = SocketPair();
  Channel channel(std::move(near));
  for (const proto::Response& response : {failed, listed})
    Require(channel.Send(request) && channel.Send(response), "cannot send");
  std::string bytes(4096, '\0');
  bytes.resize(recv(far.get(), bytes.data(), bytes.size(), 0));
  return {bytes};
}

// As in a pickled environment, or a task for another machine.
void FuzzStoredProgram(const std::string& bytes) { UseUnit(Unit::Parse(bytes)); }

Inputs StoredProgramSeeds() {
  Inputs seeds = ManifestSeeds();
  for (std::string& seed : seeds) seed = Unit{.program = ProgramIn(seed)}.Serialize();
  return seeds;
}

void FuzzPlan(const std::string& bytes) {
  const plan::Plan plan = plan::ParsePlan(bytes);
  const auto definitions = [](std::string_view) {
    return "cgscc(devirt<4>(inline,function(gvn,loop(licm))))";
  };
  plan::Lower(plan, definitions).Keeping({}).Validate();
}

Inputs PlanSeeds() {
  return {
      R"j({"opening": ["baseline", "function(dce)"], "module": "frame-pointer -disable-lsr sink@start",
              "sites": {"f": "not:frame-pointer without-gvn@1 level=O2", "f:loop:1": "rotate"}})j"};
}

constexpr auto kFuzzedReaders = std::to_array<FuzzedReader>({
    {"manifest", FuzzManifest, ManifestSeeds},
    {"configuration", FuzzConfiguration, ConfigurationSeeds},
    {"launcher", FuzzLauncher, LauncherSeeds},
    {"plan", FuzzPlan, PlanSeeds},
    {"policy", FuzzPolicy, PolicySeeds},
    {"protocol", FuzzProtocol, ProtocolSeeds},
    {"program", FuzzStoredProgram, StoredProgramSeeds},
});

}  // namespace

std::span<const FuzzedReader> FuzzedReaders() { return kFuzzedReaders; }

}  // namespace passgym::test
