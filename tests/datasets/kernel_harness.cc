#include "tests/datasets/kernel_harness.h"

#include <algorithm>
#include <format>
#include <regex>
#include <sstream>
#include <vector>

#include "datasets/kernels/c_syntax.h"

namespace passgym::test {
namespace {

using kernels::CType;
using kernels::IsFloat;

// Comes after the kernels, so that its headers cannot hide a missing declaration. It is neither
// instrumented nor optimised, to keep the test quick.
constexpr std::string_view kRuntime = R"(
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define HARNESS __attribute__((no_sanitize("address", "undefined"), optnone, noinline))

enum fill { RANDOM, LOWEST, HIGHEST, EXTREMES };
struct buffer { size_t width; int is_float, output; double low, high; };
static uint64_t random_state, digest;
static const char *label;

HARNESS static void fail(const char *why) { fprintf(stderr, "%s: %s\n", label, why); exit(1); }

HARNESS static void store(const struct buffer *b, void *to, enum fill fill) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  double unit = (double)(random_state >> 11) * 0x1p-53;
  if (fill != RANDOM) unit = fill == HIGHEST || (fill == EXTREMES && unit < 0.5);
  const double value = b->low + unit * (b->high - b->low);
  if (b->is_float && b->width == 4) *(float *)to = (float)value;
  else if (b->is_float) *(double *)to = value;
  else if (b->width == 1) *(uint8_t *)to = (uint8_t)(int64_t)value;
  else if (b->width == 2) *(uint16_t *)to = (uint16_t)(int64_t)value;
  else if (b->width == 4) *(uint32_t *)to = (uint32_t)(int64_t)value;
  else *(int64_t *)to = (int64_t)value;
}

HARNESS static void record(const void *data, size_t count, size_t width, int is_float) {
  for (size_t i = 0; is_float && i < count; i++) {
    if (!isfinite(width == 4 ? ((const float *)data)[i] : ((const double *)data)[i])) {
      fail("a result is not finite");
    }
  }
  for (size_t i = 0; i < count * width; i++) {
    digest = (digest ^ ((const uint8_t *)data)[i]) * 0x100000001b3;
  }
}

// `values` has each scalar's value and each buffer's length. A scalar's width is zero.
HARNESS static void run(void (*call)(const double *, void **), int count, const struct buffer *b,
                        const double *values, enum fill fill) {
  void *data[count], *before[count];
  for (int a = 0; a < count; a++) {
    if (b[a].width == 0) continue;
    const size_t bytes = (size_t)values[a] * b[a].width;
    data[a] = malloc(bytes);
    for (size_t at = 0; at < bytes; at += b[a].width) store(&b[a], (char *)data[a] + at, fill);
    before[a] = memcpy(malloc(bytes), data[a], bytes);
  }
  call(values, data);
  for (int a = 0; a < count; a++) {
    if (b[a].width == 0) continue;
    if (b[a].output) record(data[a], (size_t)values[a], b[a].width, b[a].is_float);
    else if (memcmp(data[a], before[a], (size_t)values[a] * b[a].width)) fail("an input changed");
    free(data[a]);
    free(before[a]);
  }
}
)";

// Renames a kernel's functions and types, and undefines its macros afterwards, so that many fit in
// one file.
std::string Isolate(const Kernel& kernel, int id) {
  static const std::regex macro(R"(^#define (\w+))");
  static const std::regex definition(R"(^\w[^(\[=]*\b(\w+) ?[(\[=])");
  static const std::regex type(R"(^(?:struct|enum) (\w+) \{)");
  std::string before;
  std::string after;
  std::istringstream lines(kernel.source);
  std::smatch match;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(' ')) continue;
    if (std::regex_search(line, match, type) || std::regex_search(line, match, definition)) {
      before += std::format("#define {0} {0}_{1}\n", match.str(1), id);
    } else if (!std::regex_search(line, match, macro)) {
      continue;
    }
    after += std::format("#undef {}\n", match.str(1));
  }
  return before + kernel.source + after;
}

// The cases to call at, each with the name of a way to fill the buffers.
std::vector<std::pair<Case, std::string>> Trials(const KernelCall& call, Rng& rng) {
  const auto resized = [&](const auto& resize) {
    Case values = call.cases.front();
    for (const Argument& argument : call.arguments) {
      if (argument.null || !argument.shape.empty() || IsFloat(argument.type)) continue;
      values.at(argument.name) = resize(static_cast<int>(values.at(argument.name)));
    }
    return values;
  };
  std::vector<std::pair<Case, std::string>> trials;
  trials.reserve(call.cases.size());
  for (const Case& values : call.cases) trials.emplace_back(values, "RANDOM");
  for (const Case& values : call.check_cases) {
    for (const char* fill : {"LOWEST", "HIGHEST", "EXTREMES"}) trials.emplace_back(values, fill);
  }
  if (!call.check_cases.empty()) return trials;
  trials.emplace_back(resized([](int size) { return 2 * size; }), "HIGHEST");
  trials.emplace_back(resized([&](int size) { return rng.Between(1, 2 * size); }), "LOWEST");
  trials.emplace_back(resized([](int) { return 1; }), "RANDOM");
  for (int small = 0; small < 4; ++small) {
    const auto resize = [&](int size) { return rng.Between(1, std::min(2 * size, 3 + 2 * small)); };
    trials.emplace_back(resized(resize), "EXTREMES");
  }
  return trials;
}

double ValueOrLength(const Argument& argument, const Case& values) {
  if (argument.null) return 0;
  if (argument.shape.empty()) return values.at(argument.name);
  double length = 1;
  for (const Formula& extent : argument.shape) length *= extent.Evaluate(values);
  return length;
}

// Defines check_ID().
std::string Checker(const KernelCall& call, int id) {
  std::vector<std::string> arguments;
  std::vector<std::string> buffers;
  for (const Argument& argument : call.arguments) {
    const std::string_view type = CType(argument.type);
    const bool scalar = argument.shape.empty();
    arguments.push_back(scalar ? std::format("({})values[{}]", type, arguments.size())
                               : std::format("data[{}]", arguments.size()));
    if (argument.null) arguments.back() = "NULL";
    buffers.push_back(std::format("{{{:d} * sizeof({}), {:d}, {:d}, {}, {}}}", !scalar, type,
                                  IsFloat(argument.type), argument.output, argument.low.text(),
                                  argument.high.text()));
  }
  std::string statement = std::format("{}_{}({});", call.entry, id, Join(arguments, ", "));
  if (call.returns) {
    statement = std::format("{} result = {} record(&result, 1, sizeof result, {:d});",
                            CType(*call.returns), statement, IsFloat(*call.returns));
  }
  std::string text = std::format(
      "HARNESS static void call_{0}(const double *values, void **data) {{ (void)values; {1} }}\n"
      "HARNESS static void check_{0}(void) {{\n"
      "  static const struct buffer buffers[] = {{{2}}};\n",
      id, statement, Join(buffers, ", "));
  Rng rng(id);
  for (const auto& [values, fill] : Trials(call, rng)) {
    std::string list;
    for (const Argument& argument : call.arguments) {
      list += std::format("{}, ", ValueOrLength(argument, values));
    }
    text += std::format("  run(call_{}, {}, buffers, (const double[]){{{}}}, {});\n", id,
                        call.arguments.size(), list, fill);
  }
  return text + "}\n";
}

}  // namespace

std::string KernelHarness(const std::map<std::string, Kernel>& kernels) {
  std::string sources;
  std::string checkers;
  std::string calls;
  int id = 0;
  for (const auto& [label, kernel] : kernels) {
    // Diagnostics and sanitizer reports then name the kernel and its own line.
    Kernel labelled = kernel;
    labelled.source = std::format("#line 1 \"{}\"\n{}", label, kernel.source);
    sources += Isolate(labelled, id);
    checkers += Checker(kernel.call, id);
    calls += std::format(
        "  label = \"{}\"; digest = 1; check_{}();\n"
        "  printf(\"%s %llx\\n\", label, (unsigned long long)digest);\n",
        label, id++);
  }
  return std::format("{}#line 1 \"harness\"\n{}{}int main(void) {{\n{}}}\n", sources, kRuntime,
                     checkers, calls);
}

}  // namespace passgym::test
