#include "tools/track/product.h"

#include <format>

#include "base/text.h"
#include "tools/track/salvage.h"

namespace passgym::track {
namespace {

// A body that is left out calls this with its number, so that its mark is on all that inline it.
constexpr std::string_view kLeftOut = "passgym_left_out_";

Salvage CompileSomeFunctions(service::Program program, const Compiler& compiler,
                             const service::ServiceOptions& limits) {
  const std::string file =
      program.text ? *program.text : base::ReadFile(program.name, service::kMaxProgramBytes);
  const std::string_view source = base::WithoutByteOrderMark(file);
  std::vector<Piece> bodies = FunctionBodies(source);
  for (size_t i = 0; i < bodies.size(); ++i)
    bodies[i].stand_in =
        std::format("{{ extern void {0}{1}_(void); for (;;) {0}{1}_(); }}", kLeftOut, i);
  // The copy that is compiled lies elsewhere.
  program.flags.insert(program.flags.begin(),
                       {"-iquote", std::filesystem::absolute(program.name).parent_path()});
  return CompileWhatCompiles(compiler, program, source, bodies, limits);
}

// By symbol, the body whose absence may have changed a function: its own, or one that it calls.
std::map<std::string, size_t> SpoiledBy(const std::vector<service::FunctionListing>& listings) {
  std::map<std::string, size_t> spoiled;
  for (size_t known = SIZE_MAX; std::exchange(known, spoiled.size()) != spoiled.size();) {
    for (const service::FunctionListing& listing : listings) {
      for (const std::string& word : base::SplitQuoted(listing.assembly)) {
        const size_t mark = word.find(kLeftOut);
        if (mark == std::string::npos && !spoiled.contains(word)) continue;
        const size_t body = mark != std::string::npos
                                ? std::stoul(word.substr(mark + kLeftOut.size()))
                                : spoiled[word];
        spoiled.try_emplace(listing.symbol, body);
        spoiled.try_emplace(listing.symbol.substr(0, listing.symbol.find(".cold")), body);
      }
    }
  }
  return spoiled;
}

}  // namespace

std::pair<Entry, Listing> EntryFor(const service::FunctionListing& listing) {
  Entry entry{.function = listing.name, .reason = listing.problem};
  const auto set = [&](std::string_view metric, auto value) {
    entry.figures.at(FindMetric(metric).index()) = static_cast<double>(value);
  };
  set("bytes", listing.bytes);
  if (!listing.opcodes.empty() || listing.problem.empty())
    set("instructions", listing.opcodes.size());
  if (listing.figures) {
    set("uops", listing.figures->micro_operations);
    set("throughput", listing.figures->throughput);
    set("latency", listing.figures->latency);
    set("cycles", listing.figures->cycles);
  }
  return {entry, {listing.opcodes, listing.spellings, listing.assembly}};
}

std::vector<service::FunctionListing> ListCompiled(const Compiled& compiled,
                                                   const Compiler& compiler,
                                                   service::Service& service, Product& product) {
  if (compiled.object.empty()) {
    product.failure = base::FirstError(compiled.log);
    return {};
  }
  // The launcher builds on when a pipeline fails, and the figures are then plain clang's.
  for (const std::string& line : base::Split(compiled.log, '\n')) {
    const size_t warning = line.find("built as without passgym");
    if (compiler.is_launcher && warning != std::string::npos) product.doubt = line.substr(warning);
  }
  try {
    return service.ListObject(compiled.object, {compiler.build.cpu}).functions;
  } catch (const service::CompilerFailure& error) {
    product.failure = "LLVM failed on the object file: " + error.failure().message;
  } catch (const base::InputError& error) {
    product.failure = error.what();
  }
  return {};
}

Product ExamineSource(const service::Program& program, const Compiler& compiler,
                      service::Service& service) {
  const service::ServiceOptions& limits = service.options();
  Salvage salvage = {program.text ? compiler.CompileText(*program.text, program, limits)
                                  : compiler.Compile(program.name, program, limits)};
  Product product{.object = salvage.compiled.object};
  // The launcher's configuration goes by the source's path, and would not fit a copy.
  if (product.object.empty() && !salvage.compiled.is_over_limit && !program.IsIr() &&
      !compiler.is_launcher) {
    if (Salvage part = CompileSomeFunctions(program, compiler, limits);
        !part.compiled.object.empty())
      salvage = std::move(part);
  }
  const std::vector<service::FunctionListing> listings =
      ListCompiled(salvage.compiled, compiler, service, product);
  const std::map<std::string, size_t> spoiled =
      salvage.broken.empty() ? std::map<std::string, size_t>() : SpoiledBy(listings);
  std::map<size_t, std::string> unnamed = salvage.broken;
  for (const service::FunctionListing& listing : listings) {
    auto& function = product.batch.functions.emplace_back(EntryFor(listing));
    const auto body = spoiled.find(listing.symbol);
    if (body == spoiled.end()) continue;
    function = {{.function = listing.name, .reason = salvage.broken.at(body->second)}, {}};
    unnamed.erase(body->second);
  }
  if (!unnamed.empty())
    product.notes.push_back("a function that nothing calls does not compile: " +
                            unnamed.begin()->second);
  return product;
}

}  // namespace passgym::track
