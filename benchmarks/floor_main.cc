// passgym-floor: the time that LLVM alone takes over the episodes of `passgym bench speed`, with no
// verifying, hashing, observing or messaging. Reads a CBOR request and prints the seconds,
// and then its peak memory in bytes.

#include <unistd.h>

#include <chrono>
#include <iostream>

#include <nlohmann/json.hpp>

#include "base/process.h"
#include "service/compiler/llvm_options.h"
#include "service/compiler/owned_module.h"
#include "service/compiler/pass_runner.h"
#include "service/compiler/target.h"

int main() try {
  const nlohmann::json request = nlohmann::json::from_cbor(std::cin);
  const std::vector<uint8_t>& bytes = request.at("bitcode").get_binary();
  const std::string bitcode(bytes.begin(), bytes.end());
  const std::vector<std::string> steps = request.at("steps");
  const passgym::service::Cc1Args cc1(request.at("cc1_args").get<std::vector<std::string>>());
  passgym::service::InitializeLlvm();
  passgym::service::UseLlvmOptions(cc1.llvm_options());
  const llvm::Triple triple = passgym::service::OwnedModule(bitcode, "module")->getTargetTriple();
  passgym::service::PassRunner runner(passgym::service::CreateOptMachine(triple, cc1), {});

  // The service has run the baseline before its steps are timed, so its code is paged in too.
  runner.Run(request.at("baseline"), *passgym::service::OwnedModule(bitcode, "module"));

  std::chrono::duration<double> total{};
  for (const nlohmann::json& episode : request.at("episodes")) {
    const passgym::service::OwnedModule module(bitcode, "module");
    const auto start = std::chrono::steady_clock::now();
    bool summary = false;
    for (const size_t action : episode) summary = runner.Run(steps.at(action), *module, summary);
    total += std::chrono::steady_clock::now() - start;
  }
  std::cout << total.count() << ' ' << passgym::base::PeakResidentBytes(getpid()) << '\n';
} catch (const std::exception& error) {
  std::cerr << "passgym-floor is started by `passgym bench speed`: " << error.what() << '\n';
  return 2;
}
