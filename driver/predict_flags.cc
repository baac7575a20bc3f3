#include "driver/predict_flags.h"

#include <format>

#include "base/digest.h"
#include "base/text.h"
#include "models/predictor_file.h"
#include "plan/goal.h"
#include "plan/predict_request.h"
#include "plan/suits.h"
#include "service/client/clang.h"
#include "service/client/installation.h"
#include "service/client/lld.h"

namespace passgym::driver {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kPretrainedPredictor = "size";

std::string PathOfPredictor(const std::string& predictor) {
  return predictor == kPretrainedPredictor
             ? service::InstalledFile("share/passgym/size-predictor.policy")
             : predictor;
}

std::string RequestText(const std::string& predictor, const std::string& level,
                        const Words& command, const std::string& revision = "") {
  const plan::PredictRequest request{
      std::string(plan::ReferenceLevel(level, plan::Goal::kSize).substr(1)),
      plan::ContraryFlags(command), revision, PathOfPredictor(predictor)};
  return std::format("{}={}", plan::kPredictPass, request.Text());
}

Words Cc1FlagsWith(const std::string& request) {
  return {"-fpass-plugin=" + service::PluginPath(), "-mllvm", "-" + request};
}

std::string StockRequestText(const std::string& predictor) {
  const std::string path = PathOfPredictor(predictor);
  const std::string policy = base::ReadFile(path, models::kMaxPolicyBytes);
  try {
    models::ParsePredictorFile(policy);
  } catch (const base::InputError& error) {
    throw base::InputError(path + ": " + error.what());
  }
  const base::Digest both =
      base::Digest::Of(policy).Then(base::ReadFile(service::PluginPath(), SIZE_MAX));
  return RequestText(predictor, "", {}, both.Hex().substr(0, 12));
}

// A command that only compiles, or only links, then has no warning of the other's flags.
Words MayGoUnused(Words flags) {
  flags.insert(flags.begin(), "--start-no-unused-arguments");
  flags.emplace_back("--end-no-unused-arguments");
  return flags;
}

}  // namespace

std::string PredictorNamed(const std::string& name, const std::filesystem::path& directory) {
  if (base::Lowercase(base::Trim(name)) == kPretrainedPredictor)
    return std::string(kPretrainedPredictor);
  const std::filesystem::path path = std::filesystem::absolute(directory / name);
  if (std::filesystem::is_regular_file(path)) return path;
  throw base::InputError(
      std::format("'{}' is not {} or a policy's file", name, kPretrainedPredictor));
}

Words PredictingCc1Flags(const std::string& predictor, const std::string& level,
                         const Words& command) {
  return Cc1FlagsWith(RequestText(predictor, level, command));
}

Words PredictingLinkerFlags(const std::string& predictor, const std::string& level,
                            const Words& command) {
  return service::PassesForLinker(RequestText(predictor, level, command), {});
}

Words StockCompileFlags(const std::string& predictor) {
  Words flags = {std::string(plan::BaselineLevel(plan::Goal::kSize))};
  // The driver would give a plain -mllvm to the assembler too, which loads no plugin.
  for (const std::string& flag : Cc1FlagsWith(StockRequestText(predictor)))
    flags.push_back("-Xclang=" + flag);
  return MayGoUnused(flags);
}

Words StockLinkFlags(const std::string& predictor) {
  Words flags = {"-fuse-ld=lld", "--ld-path=" + service::Clang::Find().ToolPath("ld.lld")};
  for (const std::string& flag : service::PassesForLinker(StockRequestText(predictor), {}))
    base::Append(flags,
                 flag.find(',') == flag.npos ? Words{"-Wl," + flag} : Words{"-Xlinker", flag});
  return MayGoUnused(flags);
}

}  // namespace passgym::driver
