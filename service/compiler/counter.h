// The count vectors of one module, counted again only in the functions that changed.
#pragma once

#include <unordered_map>

#include "service/compiler/counts.h"
#include "service/compiler/fingerprint.h"

namespace passgym::service {

// Each takes the fingerprint of the module as it is now.
class Counter {
 public:
  models::InstCounts Instructions(const Fingerprint& print);
  models::AutophaseCounts Autophase(const Fingerprint& print);
  models::FeatureCounts Features(const Fingerprint& print, const llvm::Module& module);

 private:
  // Of the functions last counted, by a hash of all that their counts depend on.
  template <typename Vector>
  using Known = std::unordered_map<base::Digest, Vector, base::Digest::Hash>;

  Known<models::InstCounts> instructions_;
  Known<models::AutophaseCounts> autophase_;
  Known<models::FeatureCounts> features_;
};

}  // namespace passgym::service
