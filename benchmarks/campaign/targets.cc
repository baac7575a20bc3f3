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

}  // namespace

bool Target::Has(const plan::Decision& decision) const {
  return decision.targets == plan::Targets::kAll || name == "x86-64";
}

std::span<const Target> Targets() {
  static const std::vector<Target> targets = {
      {"x86-64", "x86_64-linux-gnu", {}, X86Settings()},
      {"aarch64",
       "aarch64-linux-gnu",
       // The architecture's own cipher for pointers is slow to emulate.
       {"qemu-aarch64", "-cpu", "max,pauth-impdef=on"},
       {"", "-march=armv8.2-a+sve",
        "-mtune=cortex-a55 -mstrict-align -fPIC -mbranch-protection=standard "
        "-fstack-protector-all"}},
      {"arm",
       "arm-linux-gnueabihf",
       {"qemu-arm"},
       {"-march=armv7-a -mfpu=neon-vfpv4 -mthumb", "-march=armv7-a -mfpu=neon -marm",
        "-mcpu=cortex-a53 -mthumb -fPIC -fstack-protector-strong"}},
      {"riscv64",
       "riscv64-linux-gnu",
       {"qemu-riscv64", "-cpu", "rv64,v=true,vlen=128,vext_spec=v1.0"},
       {"-march=rv64gc", "-march=rv64gcv",
        "-march=rv64gcv_zba_zbb -mtune=sifive-7-series -fPIC -fstack-protector-strong"}},
  };
  return targets;
}

}  // namespace passgym::campaign
