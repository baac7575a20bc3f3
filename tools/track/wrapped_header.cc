#include "tools/track/wrapped_header.h"

#include <algorithm>
#include <format>

#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "tools/track/constants.h"
#include "tools/track/names.h"

namespace passgym::track {
namespace {

constexpr size_t kMostTriedAlike = 4;

// gcc finds one missing target feature in a compile, and a header may have thousands of functions
// that need one. So of many that fail alike under clang, the first speaks for all.
std::map<const Declaration*, std::string> Hopeless(const WrapperBench& bench,
                                                   const std::vector<Wrapper>& wrappers) {
  std::map<std::string, std::vector<Wrapper>> alike;
  for (const Wrapper& wrapper : wrappers) {
    if (!wrapper.missing_feature.empty()) alike[wrapper.missing_feature].push_back(wrapper);
  }
  std::map<const Declaration*, std::string> hopeless;
  for (const auto& [need, group] : alike) {
    if (group.size() <= kMostTriedAlike ||
        bench.Compile({group.front()}, /*is_strict=*/false).broken.empty())
      continue;
    for (const Wrapper& wrapper : group) hopeless[wrapper.declaration] = "it requires " + need;
  }
  return hopeless;
}

}  // namespace

service::Program WrapperProgram(const std::string& header, const std::vector<std::string>& flags) {
  const std::string extension = base::ExtensionOf(header);
  const bool is_cxx =
      service::LanguageOf(header) == service::Language::kCxx ||
      std::ranges::count(std::array{".hpp", ".hh", ".hxx", ".h++"}, extension) > 0 ||
      std::ranges::any_of(flags, [](const std::string& flag) {
        return flag.starts_with("-std=") && flag.find("++") != std::string::npos;
      });
  service::Program program =
      service::Program::FromFile(is_cxx ? "wrappers.cpp" : "wrappers.c", flags);
  program.name =
      program.language == service::Language::kCxx ? "passgym-wrappers.cpp" : "passgym-wrappers.c";
  return program;
}

WrappedHeader::WrappedHeader(std::string header, const WrapOptions& options,
                             service::Program program, const std::vector<Compiler>& compilers,
                             int jobs, const service::ServiceOptions& limits)
    : header_(std::move(header)), program_(std::move(program)) {
  for (const Compiler& compiler : compilers) {
    WrapperBench clang{.header = header_, .program = program_, .limits = limits};
    clang.compiler = compiler.StandIn(clang.program);
    const auto same = std::ranges::find_if(views_, [&](const View& view) {
      return view.clang.compiler.command == clang.compiler.command;
    });
    view_of_compiler_.push_back(same - views_.begin());
    if (same == views_.end()) views_.push_back({clang});
  }
  const auto for_each_view = [&](const std::function<void(View&)>& work) {
    base::InParallel(views_.size(), jobs, limits.heartbeat,
                     [&](size_t i, const base::Heartbeat& heartbeat) {
                       views_[i].clang.limits.heartbeat = heartbeat;
                       work(views_[i]);
                     });
  };
  for_each_view([&](View& view) { Read(view, options); });
  RefuseIfEmpty(options);

  std::map<std::string, Constants> most;
  for (const View& view : views_) {
    for (const Wrapper& wrapper : view.wrappers) {
      Constants& known = most[wrapper.declaration->function];
      if (wrapper.constants.size() > known.size()) known = wrapper.constants;
    }
  }
  for_each_view([&](View& view) { AdoptConstants(view.clang, most, view.wrappers); });
}

void WrappedHeader::Read(View& view, const WrapOptions& options) const {
  try {
    view.declarations = ReadHeader(header_, options.patterns, view.clang.compiler,
                                   program_.language, view.clang.limits);
  } catch (const base::InputError& error) {
    view.failure = error.what();
    return;
  }
  for (const Declaration& declaration : view.declarations) {
    if (declaration.obstacle.empty()) view.wrappers.push_back({&declaration});
  }
  FindConstants(view.clang, options.constants, view.wrappers);
}

void WrappedHeader::RefuseIfEmpty(const WrapOptions& options) const {
  if (std::ranges::any_of(views_, [](const View& view) { return !view.declarations.empty(); }))
    return;
  const std::string& failure = views_.front().failure;
  if (failure.empty()) {
    throw base::InputError(
        std::format("{}: no function matches {}; patterns are as in a shell, such as 'simde_mm_*'",
                    header_, base::ShellCommand(options.patterns)));
  }
  const bool may_be_cxx =
      program_.language == service::Language::kC && !failure.ends_with("not found");
  throw base::InputError(std::format("{}: clang cannot read it: {}{}", header_, failure,
                                     may_be_cxx ? "\nIf it is C++, give -- -x c++" : ""));
}

std::vector<std::string> WrappedHeader::Unmatched(std::vector<std::string> patterns) const {
  for (const View& view : views_) {
    for (const Declaration& declaration : view.declarations)
      std::erase_if(patterns,
                    [&](auto& each) { return MatchesFunction({each}, declaration.function); });
  }
  return patterns;
}

Product WrappedHeader::Examine(size_t index, const Compiler& compiler,
                               service::Service& service) const {
  const View& view = views_[view_of_compiler_[index]];
  Product product{.failure = view.failure};
  if (!view.failure.empty()) return product;
  const WrapperBench bench{header_, program_, compiler, service.options()};
  std::map<const Declaration*, std::string> hopeless = Hopeless(bench, view.wrappers);
  std::vector<Wrapper> wrappers = view.wrappers;
  std::erase_if(wrappers, [&](const Wrapper& each) { return hopeless.contains(each.declaration); });
  const Salvage salvage = bench.Compile(wrappers, /*is_strict=*/false);
  std::map<size_t, service::FunctionListing> listings;
  for (service::FunctionListing& listing :
       ListCompiled(salvage.compiled, compiler, service, product)) {
    if (const auto wrapper = WrapperIndex(listing.name)) listings[*wrapper] = std::move(listing);
  }
  for (size_t i = 0; const Declaration& declaration : view.declarations) {
    auto& [entry, listing] = product.batch.functions.emplace_back();
    entry.reason = hopeless.contains(&declaration) ? hopeless[&declaration] : declaration.obstacle;
    if (entry.reason.empty()) {
      entry.reason = salvage.broken.contains(i) ? salvage.broken.at(i)
                     : product.failure.empty()  ? "the compiler emitted no wrapper for it"
                                                : product.failure;
      if (listings.contains(i)) std::tie(entry, listing) = EntryFor(listings[i]);
      entry.constants = wrappers[i++].ConstantsText();
    }
    entry.function = declaration.function;
  }
  return product;
}

}  // namespace passgym::track
