#include "datasets/cross_gcc.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <span>

#include "base/text.h"
#include "datasets/clang_options.h"
#include "service/client/clang.h"

namespace passgym::datasets {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Macros = std::map<std::string, std::string>;

// The flags that may change the target, the ABI or the system's headers. No other is given to a
// compiler that a database names.
constexpr auto kTargetFlags = std::to_array<std::string_view>({"-m",
                                                               "-specs=",
                                                               "--specs=",
                                                               "--sysroot",
                                                               "-nostdinc",
                                                               "-ffreestanding",
                                                               "-fshort-",
                                                               "-fno-short-",
                                                               "-fsigned-char",
                                                               "-funsigned-char",
                                                               "-fno-signed-char",
                                                               "-fno-unsigned-char",
                                                               "-fpic",
                                                               "-fPIC",
                                                               "-fpie",
                                                               "-fPIE",
                                                               "-fno-pic",
                                                               "-fno-PIC",
                                                               "-fno-pie",
                                                               "-fno-PIE"});

// What gcc was configured to add by itself, where clang's default may differ.
constexpr auto kDefaultFlags = std::to_array<std::string_view>(
    {"-mabi=", "-march=", "-marm", "-mcmodel=", "-mcpu=", "-mfloat-abi=", "-mfpu=", "-mthumb"});

constexpr auto kGccOnlyFlags = std::to_array<std::string_view>({"-specs=",
                                                                "--specs=",
                                                                "-mthumb-interwork",
                                                                "-mno-thumb-interwork",
                                                                "-misa-spec=",
                                                                "-fcallgraph-info",
                                                                "-fconserve-stack",
                                                                "-fcyclomatic-complexity",
                                                                "-fdump-",
                                                                "-fipa-",
                                                                "-fno-ipa-",
                                                                "-fno-tree-",
                                                                "-fopt-info",
                                                                "-fpch-preprocess",
                                                                "-fno-reorder-",
                                                                "-freorder-",
                                                                "-fstrict-volatile-bitfields",
                                                                "-ftree-",
                                                                "-mfpu=auto",
                                                                "-Wa,-a"});
constexpr auto kFlagsThatClangTakesOtherwise = std::to_array<std::string_view>(
    {"-fsingle-precision-constant", "-funsigned-bitfields", "-fno-signed-bitfields",
     "-fpack-struct", "-fstack-check", "-mabi=apcs-gnu", "-mabi=atpcs", "-ffloat-store",
     "-fno-toplevel-reorder", "-fsignaling-nans"});

// Code that disagrees on one of these cannot be linked together, or not run on one processor.
constexpr auto kAbiMacros = std::to_array<std::string_view>({"__SIZEOF_INT__",
                                                             "__SIZEOF_LONG__",
                                                             "__SIZEOF_POINTER__",
                                                             "__SIZEOF_DOUBLE__",
                                                             "__SIZEOF_LONG_DOUBLE__",
                                                             "__SIZEOF_WCHAR_T__",
                                                             "__LDBL_MANT_DIG__",
                                                             "__BYTE_ORDER__",
                                                             "__CHAR_UNSIGNED__",
                                                             "__ARM_ARCH",
                                                             "__ARM_EABI__",
                                                             "__ARM_PCS_VFP",
                                                             "__ARM_FP",
                                                             "__ARM_NEON",
                                                             "__ARM_FEATURE_MVE",
                                                             "__ARM_SIZEOF_MINIMAL_ENUM",
                                                             "__thumb__",
                                                             "__riscv_abi_rve",
                                                             "__riscv_flen",
                                                             "__riscv_float_abi_double",
                                                             "__riscv_float_abi_single",
                                                             "__AVR_ARCH__",
                                                             "__mips_soft_float"});

bool StartsWithOneOf(std::span<const std::string_view> prefixes, const std::string& word) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return word.starts_with(prefix); });
}

// The rest of the first line that starts with `lead`.
std::string LineAfter(std::string_view lead, const std::string& text) {
  for (const std::string& line : base::Split(text, '\n')) {
    if (line.starts_with(lead)) return line.substr(lead.size());
  }
  return "";
}

std::string WithoutVersion(const fs::path& compiler) {
  const std::string name = compiler.filename();
  return name.substr(0, name.find_last_not_of("-.0123456789") + 1);
}

base::RunResult RunInEnglish(Words command) {
  command.insert(command.begin(), {"/usr/bin/env", "LC_ALL=C"});
  return base::RunProcess(command, {.timeout = base::Seconds(60)});
}

// Its macros, and on standard error how it was run.
base::RunResult Preprocess(Words command, bool is_cxx) {
  base::Append(command, {"-E", "-dM", "-v", "-x", is_cxx ? "c++" : "c", "/dev/null"});
  base::RunResult result = RunInEnglish(command);
  if (!result.status.ok()) throw base::InputError(base::FirstError(result.err));
  return result;
}

Macros MacrosIn(const std::string& text) {
  constexpr size_t kName = std::string_view("#define ").size();
  Macros macros;
  for (const std::string& line : base::Split(text, '\n')) {
    const size_t end = line.find(' ', kName);
    if (end != line.npos) macros[line.substr(kName, end - kName)] = line.substr(end + 1);
  }
  // Its lowest bits tell only of half precision, on which the two differ for one and the same unit.
  constexpr int kSingleAndDouble = 0xc;
  if (std::string& unit = macros["__ARM_FP"]; !unit.empty())
    unit = std::to_string(std::stoi(unit, nullptr, 0) & kSingleAndDouble);
  return macros;
}

// gcc's own headers use its built-in functions, so clang's take their place in the order.
Words HeaderFlags(const std::string& log) {
  Words flags = {"-nostdlibinc", "-nostdinc++"};
  const size_t start = std::min(log.find("#include <...>"), log.size());
  const char* option = "-isystem";
  for (const std::string& line :
       base::Split(log.substr(start, log.find("End of search") - start), '\n')) {
    if (!line.starts_with(' ')) continue;
    const fs::path directory = fs::weakly_canonical(base::Trim(line));
    if (fs::exists(directory / "stdint-gcc.h") || directory.filename() == "include-fixed") {
      option = "-idirafter";
    } else {
      base::Append(flags, {option, directory});
    }
  }
  return flags;
}

Words DefaultFlags(const std::string& log, const Words& given, bool is_aarch64) {
  const auto is_given = [&](std::string_view prefix) {
    return std::ranges::any_of(given, [&](auto& flag) { return flag.starts_with(prefix); });
  };
  Words flags = base::ShellWords(LineAfter("COLLECT_GCC_OPTIONS=", log));
  // It spells a processor out as an architecture too, which would outrank it in clang.
  const bool has_processor =
      std::ranges::any_of(flags, [](auto& flag) { return flag.starts_with("-mcpu="); });
  std::erase_if(flags, [&](const std::string& flag) {
    return !StartsWithOneOf(kDefaultFlags, flag) || std::ranges::count(given, flag) > 0 ||
           (flag.starts_with("-march=") && has_processor) || (flag == "-mabi=lp64" && is_aarch64) ||
           (flag.starts_with("-mcpu=") && is_given("-march="));
  });
  return flags;
}

// Such as int32_t, which is long for arm-none-eabi-gcc. That shows in the names of C++ functions.
bool DescribesIntegerType(const std::string& macro) {
  return StartsWithOneOf(std::to_array<std::string_view>({"__INT", "__UINT", "__WINT"}), macro) &&
         !macro.starts_with("__INTMAX") && !macro.starts_with("__UINTMAX") &&
         macro.find("PTR") == macro.npos && macro != "__INT_MAX__";
}

// On 32-bit ARM, gcc's "+fp" means the architecture's least unit, which only its assembly names.
Words FloatUnitFlags(Words command) {
  base::Append(command, {"-S", "-x", "c", "-", "-o", "-"});
  const std::string unit =
      LineAfter("\t.fpu ", base::RunProcess(command, {.input = "void f(void) {}"}).out);
  return unit.empty() || unit == "softvfp" ? Words() : Words{"-mfpu=" + unit};
}

// Where the same words mean other defaults.
Words LanguageFlags(const Words& flags, int gcc_version, bool is_cxx) {
  constexpr int kFirstWithCxx20Layout = 13;
  constexpr int kFirstWithNewMangling = 14;
  std::string standard;
  for (const std::string& flag : flags) {
    if (flag.starts_with("-std=") || flag == "-ansi") standard = flag;
  }
  if (is_cxx && standard.find("++2") != standard.npos && gcc_version < kFirstWithCxx20Layout)
    throw base::InputError("this gcc lays some classes out otherwise than clang does under " +
                           standard);
  Words matching;
  if (is_cxx && gcc_version < kFirstWithNewMangling) matching.emplace_back("-fclang-abi-compat=17");
  if (!standard.empty() && !standard.starts_with("-std=gnu"))
    matching.emplace_back("-ffp-contract=off");
  return matching;
}

}  // namespace

bool CompilerIdentity::MayBeGcc(const std::string& name) {
  const std::string bare = WithoutVersion(name);
  return (bare.ends_with("cc") || bare.ends_with("++")) && !bare.ends_with("clang++") &&
         !bare.starts_with("passgym-");
}

CompilerIdentity CompilerIdentity::Of(const std::string& name) {
  CompilerIdentity identity{.path = base::FindExecutable(name).value_or("")};
  if (identity.path.empty()) return identity;
  const std::string log = RunInEnglish({identity.path, "-v"}).err;
  identity.target = LineAfter("Target: ", log);
  identity.is_gcc = !LineAfter("gcc version ", log).empty();
  identity.is_clang = log.find("clang version ") != log.npos;
  Words ours = {service::Clang::Locate(), "-v"};
  base::Append(ours, service::Clang::SystemFlags(ours[0]));
  const std::string host = LineAfter("Target: ", RunInEnglish(ours).err);
  // A wrapper such as musl-gcc names this system too, but brings other headers.
  const auto has_plain_name = [&] {
    std::string bare = WithoutVersion(name);
    if (bare.starts_with(identity.target + "-")) bare.erase(0, identity.target.size() + 1);
    return bare == "cc" || bare == "c++" || bare == "gcc" || bare == "g++";
  };
  identity.is_native = identity.target.starts_with(host.substr(0, host.find('-') + 1)) &&
                       (identity.target.ends_with("-linux") ||
                        identity.target.ends_with(host.substr(host.rfind('-')))) &&
                       (identity.is_clang || has_plain_name());
  return identity;
}

Words FlagsToMatch(const CompilerIdentity& gcc, const Words& flags, bool is_cxx) {
  Words given;
  for (const Option& option : OptionsIn(flags)) {
    if (StartsWithOneOf(kTargetFlags, option[0]) && option[0] != "-mllvm")
      base::Append(given, option);
  }
  Words command = {gcc.path};
  base::Append(command, given);
  const base::RunResult theirs = Preprocess(command, is_cxx);
  Macros wanted = MacrosIn(theirs.out);

  Words matching = {"--target=" + gcc.target};
  const bool is_aarch64 = gcc.target.starts_with("aarch64");
  base::Append(matching, WithoutGccFlags(DefaultFlags(theirs.err, given, is_aarch64)));
  if (wanted.contains("__arm__")) base::Append(matching, FloatUnitFlags(command));
  base::Append(matching, LanguageFlags(flags, std::stoi("0" + wanted["__GNUC__"]), is_cxx));
  if (wanted["__ARM_SIZEOF_MINIMAL_ENUM"] == "1") matching.emplace_back("-fshort-enums");
  matching.emplace_back(wanted.contains("__CHAR_UNSIGNED__") ? "-funsigned-char" : "-fsigned-char");
  matching.emplace_back(wanted.contains("__PIE__") ? "-fPIE" : "-fno-pic");
  // Left alone, clang keeps a frame pointer on targets where gcc has none.
  matching.emplace_back(is_aarch64 ? "-momit-leaf-frame-pointer" : "-fomit-frame-pointer");
  base::Append(matching, HeaderFlags(theirs.err));

  command = {service::Clang::Locate()};
  base::Append(command, service::Clang::SystemFlags(command[0]));
  base::Append(command, matching);
  base::Append(command, WithoutGccFlags(given));
  Macros got = MacrosIn(Preprocess(command, is_cxx).out);
  for (const std::string_view name : kAbiMacros) {
    const std::string macro(name);
    if (got[macro] == wanted[macro]) continue;
    throw base::InputError(std::format("clang cannot match {}: {} is '{}' there, and would be '{}'",
                                       fs::path(gcc.path).filename().string(), macro, wanted[macro],
                                       got[macro]));
  }
  for (const auto& [macro, value] : wanted) {
    if (DescribesIntegerType(macro) && got[macro] != value)
      base::Append(matching,
                   {"-U" + macro.substr(0, macro.find('(')), std::format("-D{}={}", macro, value)});
  }
  return matching;
}

Words WithoutGccFlags(Words flags) {
  for (std::string& flag : flags) {
    if (StartsWithOneOf(kFlagsThatClangTakesOtherwise, flag))
      throw base::InputError("clang does not take " + flag + " as gcc does");
    // Start-up code has it, so that no loop becomes a call to memset.
    if (flag == "-fno-tree-loop-distribute-patterns") flag = "-fno-builtin";
    if (!flag.starts_with("-march=armv")) continue;
    Words parts = base::Split(flag, '+');
    std::erase_if(parts, [](const std::string& part) {
      return part == "fp" || part.starts_with("fp.") || part.starts_with("fpv");
    });
    flag = base::Join(parts, "+");
  }
  std::erase_if(flags, [](const std::string& flag) {
    return flag == "-w" || StartsWithOneOf(kGccOnlyFlags, flag);
  });
  return flags;
}

}  // namespace passgym::datasets
