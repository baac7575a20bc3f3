#include "tests/support/runnable.h"

#include "base/text.h"

namespace passgym::test {

std::string MapKernel(const std::string& body) {
  return "#include <stdlib.h>\nvoid f(int n, const int* in, int* out) {" + body + "}\n";
}

std::string WriteManifest(const TempDir& scratch, const std::string& source,
                          const std::string& rest, const std::string& extension) {
  scratch.Write("code" + extension, source);
  return scratch.Write("code.toml", "sources = ['code" + extension + "']\n" + rest);
}

std::string ObjectOf(const std::string& source, const std::vector<std::string>& flags) {
  std::vector<std::string> command = {Tool("clang"), "--no-default-config", "--sysroot=/", "-w"};
  Append(command, flags);
  Append(command, {"-c", "-", "-o", "-"});
  return MustRun(command, source);
}

std::string RunWith(const std::string& object, const std::string& main) {
  const TempDir scratch;
  MustRun({Tool("clang"), "-w", scratch.Write("code.o", object), scratch.Write("main.c", main),
           "-o", scratch / "program"});
  return MustRun({scratch / "program"});
}

}  // namespace passgym::test
