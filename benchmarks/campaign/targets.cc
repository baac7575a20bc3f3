#include "benchmarks/campaign/targets.h"

namespace passgym::campaign {
namespace {

std::vector<std::string_view> X86Settings() {
  std::vector<std::string_view> settings = {
      "", "-fPIC", "-fstack-protector-strong -fcf-protection -D_FORTIFY_SOURCE=2"};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    // The generic tuning never gathers.
    settings.insert(settings.end(), {"-march=x86-64-v3", "-march=x86-64-v3 -mtune=skylake"});
  }
#endif
  return settings;
}

std::vector<Target> AlsoAtLink(std::vector<Target> targets) {
  for (Target target : std::vector(targets)) {
    target.name += "-link";
    target.links = true;
    // Some decisions keep away from functions that have an unwind table.
    if (target.kind == plan::Targets::kX86With64Bits)
      target.settings.emplace_back("-fno-asynchronous-unwind-tables");
    if (target.kind == plan::Targets::kRiscV)
      target.settings.emplace_back("-march=rv64gc -fno-asynchronous-unwind-tables");
    targets.push_back(std::move(target));
  }
  return targets;
}

}  // namespace

std::span<const Target> Targets() {
  using enum plan::Targets;
  static const std::vector<Target> targets = AlsoAtLink({
      {"x86-64", "x86_64-linux-gnu", kX86With64Bits, {}, X86Settings()},
      {"aarch64",
       "aarch64-linux-gnu",
       kAArch64,
       // The architecture's own cipher for pointers is slow to emulate.
       {"qemu-aarch64", "-cpu", "max,pauth-impdef=on"},
       {"", "-march=armv8.2-a+sve", "-mcpu=neoverse-v1",
        "-mtune=cortex-a55 -mstrict-align -fPIC -mbranch-protection=standard "
        "-fstack-protector-all"}},
      {"arm",
       "arm-linux-gnueabihf",
       kArm,
       {"qemu-arm"},
       // Of these, only Exynos vectorises epilogues, and only Cortex-M unrolls at run time.
       // Plain clang miscompiles Thumb code for Exynos, and so could be no reference.
       {"-march=armv7-a -mfpu=neon-vfpv4 -mthumb", "-march=armv7-a -mfpu=neon -marm",
        "-mcpu=exynos-m3 -marm -fPIC -fstack-protector-strong", "-mcpu=cortex-m7"}},
      {"riscv64",
       "riscv64-linux-gnu",
       kRiscV,
       {"qemu-riscv64", "-cpu", "rv64,v=true,vlen=128,vext_spec=v1.0"},
       // Left alone, it folds every tail, and so has no epilogue.
       {"-march=rv64gc", "-march=rv64gcv",
        "-march=rv64gcv -mllvm -prefer-predicate-over-epilogue=scalar-epilogue",
        "-march=rv64gcv_zba_zbb -mtune=sifive-7-series -fPIC -fstack-protector-strong"}},
  });
  return targets;
}

}  // namespace passgym::campaign
