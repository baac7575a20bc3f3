// From a compiler's output to what is stored.
#pragma once

#include <string>
#include <vector>

#include "service/api/listing.h"
#include "tools/track/matrix.h"
#include "tools/track/store.h"

namespace passgym::track {

// What one compiler made of one file.
struct Product {
  Batch batch;
  std::string failure;  // Why nothing compiled.
  std::string doubt;    // Why the figures are not of what was asked for.
  std::string object;   // If all of it compiled.
  std::vector<std::string> notes;
};

// With the figures of the listing.
std::pair<Entry, Listing> EntryFor(const service::FunctionListing& listing);

// Compiles `program`, which has one source. Where one function breaks the compile, the others are
// compiled without it.
Product ExamineSource(const service::Program& program, const Compiler& compiler,
                      service::Service& service);

// Takes the failure or the warnings from the compiler's log, and lists the object if there is one.
std::vector<service::FunctionListing> ListCompiled(const Compiled& compiled,
                                                   const Compiler& compiler,
                                                   service::Service& service, Product& product);

}  // namespace passgym::track
