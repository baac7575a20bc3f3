#include <algorithm>

#include "service/client/service.h"
#include "service/proto/listings.h"
#include "service/proto/wire.h"

namespace passgym::service {

ObjectListing Service::ListObject(const std::string& object, const std::vector<std::string>& cpus) {
  constexpr uint64_t kFunctionsAtOnce = 2048;
  proto::Request request;
  proto::ListObject& wanted = *request.mutable_list_object();
  wanted.set_object(object);
  ToProto(cpus, wanted.mutable_cpus());
  const proto::ObjectListing head = Call(request).listing();
  ObjectListing listing{head.architecture(), head.cpu()};
  // A failure is narrowed down to its function, which is then only named and sized.
  for (uint64_t count = kFunctionsAtOnce; listing.functions.size() < head.total();) {
    wanted.set_first(listing.functions.size());
    wanted.set_count(std::min(count, head.total() - wanted.first()));
    try {
      const proto::Response response = Call(request);
      for (const auto& function : response.listing().functions())
        listing.functions.push_back(FromProto(function));
      wanted.clear_problem();
      count = std::min(2 * count, kFunctionsAtOnce);
    } catch (const CompilerFailure& error) {
      if (!wanted.problem().empty()) throw;
      if (wanted.count() == 1) wanted.set_problem("LLVM failed on it: " + error.failure().message);
      count = (wanted.count() + 1) / 2;
    }
  }
  return listing;
}

}  // namespace passgym::service
