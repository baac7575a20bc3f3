#include <iostream>
#include <memory>

#include "base/text.h"
#include "cli/commands.h"
#include "driver/predict_flags.h"

namespace passgym::cli {

void AddFlagsCommand(CLI::App& app) {
  struct Arguments {
    std::string policy;
    std::string only;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("flags", "Print the flags that have stock clang and ld.lld predict");
  command.add_option("--predict", arguments->policy, "The pretrained policy, or one of your own")
      ->type_name("size|FILE")
      ->required();
  command.add_option("--only", arguments->only, "Leave out the flags for the other step")
      ->transform(CLI::IsMember({"compile", "link"}, CLI::ignore_case));
  command.callback([arguments] {
    const std::string predictor = driver::PredictorNamed(arguments->policy);
    std::vector<std::string> flags;
    if (arguments->only != "link") flags = driver::StockCompileFlags(predictor);
    if (arguments->only != "compile") base::Append(flags, driver::StockLinkFlags(predictor));
    std::cout << base::ShellCommand(flags) << '\n';
  });
}

}  // namespace passgym::cli
