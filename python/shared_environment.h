// Environments that Python threads take turns at, with the GIL released.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "base/per_process.h"
#include "env/environment_base.h"
#include "python/gil.h"

namespace passgym::python {

class Turns {
 public:
  template <typename Work>
  auto Take(const Work& work) {
    const GilReleased released;
    const std::scoped_lock lock(*mutex_.operator->());
    if (std::exchange(is_taken_, true)) {
      throw base::InputError("another thread was using this environment when the process forked");
    }
    const std::unique_ptr<bool, void (*)(bool*)> turn(&is_taken_, [](bool* is) { *is = false; });
    return work();
  }

 private:
  base::PerProcess<std::mutex> mutex_{[] { return std::mutex(); }};
  bool is_taken_ = false;
};

struct SharedEnvironment {
  explicit SharedEnvironment(std::unique_ptr<env::EnvironmentBase> alone)
      : SharedEnvironment(std::move(alone), std::make_shared<Turns>()) {}

  // A member of a vector environment takes turns with the whole, and may have a step under way.
  SharedEnvironment(std::shared_ptr<env::EnvironmentBase> environment, std::shared_ptr<Turns> turns,
                    std::function<void()> await_step = {})
      : environment(std::move(environment)),
        turns(std::move(turns)),
        await_step(std::move(await_step)) {}

  template <typename Work>
  auto operator()(const Work& work) {
    return turns->Take([&] {
      if (await_step) await_step();
      return work(*environment);
    });
  }

  std::shared_ptr<env::EnvironmentBase> environment;
  std::shared_ptr<Turns> turns;
  std::function<void()> await_step;
};

}  // namespace passgym::python
