// The count vectors of one module, counted again only in the functions that changed.
#pragma once

#include <unordered_map>

#include "service/compiler/counts.h"
#include "service/compiler/fingerprint.h"

namespace passgym {

// Each takes the fingerprint of the module as it is now.
class Counter {
 public:
  InstCounts Instructions(const Fingerprint& print);
  AutophaseCounts Autophase(const Fingerprint& print);
  FeatureCounts Features(const Fingerprint& print, const llvm::Module& module);

 private:
  // Of the functions last counted, by a hash of all that their counts depend on.
  template <typename Vector>
  using Known = std::unordered_map<Digest, Vector, Digest::Hash>;

  Known<InstCounts> instructions_;
  Known<AutophaseCounts> autophase_;
  Known<FeatureCounts> features_;
};

}  // namespace passgym
