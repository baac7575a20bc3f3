// Tries decisions on one program, alone and in groups, runs the new objects, and cuts each wrong
// one down to its cause.
#pragma once

#include <memory>

#include "benchmarks/campaign/record.h"
#include "benchmarks/campaign/schedule.h"
#include "service/client/service.h"

namespace passgym::campaign {

// With a predictor, it makes one build with that and forces nothing.
Record Visit(const Assignment& assignment, const Subject& subject, bool has_guards,
             const std::string& predictor, const std::shared_ptr<service::Service>& service,
             Schedule& schedule);

}  // namespace passgym::campaign
