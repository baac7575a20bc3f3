// A kernel runs in children of the service: see service/runner/kernel_bench.h.
#pragma once

#include <cstdint>

#include "service/client/runner.h"

namespace passgym::service {

namespace proto {
class Ran;
}

class KernelRunner final : public Runner {
 public:
  explicit KernelRunner(Setup setup);
  ~KernelRunner() override;

  void Check(const std::string& object) override;
  Round Time(const std::string& object, Effort effort) override;
  std::vector<std::string> Profile(const std::string& object) override;
  std::vector<std::string> CaseNames() const override;
  std::string Coverage() const override;

 private:
  // Sets the bench up, unless this service holds it already.
  void Open(Connection& connection);
  proto::Ran Run(proto::Request& request, base::TimingLock::Use use);

  Setup setup_;
  std::string sanitized_;
  std::string libraries_;
  uint64_t bench_ = 0;
  int other_sizes_ = 0;
};

}  // namespace passgym::service
