// What the plugin is told when a policy is to decide inside one compile or link.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace passgym::plan {

// The name of clang's option, and the start of the linker's pass.
inline constexpr std::string_view kPredictPass = "passgym-predict";

struct PredictRequest {
  static std::optional<PredictRequest> Parse(std::string_view text);

  // It has no character that a shell, make or a pipeline would act on.
  std::string Text() const;

  std::string level;               // The reference's, such as "O2".
  std::vector<std::string> flags;  // As ContraryFlags gives them.
  std::string revision;            // Only for compiler caches, which do not look into the files.
  std::string policy;              // A path.
};

}  // namespace passgym::plan
