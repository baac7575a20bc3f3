#include <stdexcept>

#include "cli/library/passgym/passgym.h"
#include "search/policies.h"
#include "search/suggest.h"

namespace passgym::embed {
namespace {

template <typename Work>
auto WithStandardErrors(const Work& work) {
  try {
    return work();
  } catch (const base::InputError& error) {
    throw std::invalid_argument(error.what());
  }
}

}  // namespace

struct Advisor::Loaded {
  std::shared_ptr<const models::Policy> policy;
};

Advisor::Advisor(const std::string& policy)
    : loaded_(std::make_shared<Loaded>(
          WithStandardErrors([&] { return search::FindPolicy(policy); }))) {}

Suggestion Advisor::Suggest(const Request& request) const {
  if (request.tries < 1) throw std::invalid_argument("there must be at least one try");
  search::SuggestOptions options{
      .job = {request.program, request.flags, loaded_->policy->objective},
      .policy = loaded_->policy,
      .tries = request.tries};
  if (!request.output.empty()) options.job.output = request.output;
  const search::Report report = WithStandardErrors([&] { return search::Suggest(options); });
  return {report.baseline,     report.cost,    report.passes, report.opt_args,
          report.codegen_args, report.checked, report.notes};
}

}  // namespace passgym::embed
