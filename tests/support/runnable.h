// Small runnable programs, and object files that stand in for what a pipeline made of them.
#pragma once

#include <string>
#include <vector>

#include "tests/support/fixtures.h"

namespace passgym::test {

// The arguments and the case of `void f(int n, const int* in, int* out)`.
inline constexpr const char* kMapTable = R"([kernel]
entry = "f"
args = [{ name = "n", type = "i32" }, { name = "in", type = "i32", shape = ["n"] },
        { name = "out", type = "i32", shape = ["n"], output = true }]
cases = [{ n = 24 }]
)";

// The source of that function.
std::string MapKernel(const std::string& body);

// Writes the source and a manifest of it that ends in `rest`. Returns the manifest's path.
std::string WriteManifest(const TempDir& scratch, const std::string& source,
                          const std::string& rest, const std::string& extension = ".c");

// From stock clang.
std::string ObjectOf(const std::string& source, const std::vector<std::string>& flags = {"-xc"});

// Links the object with a C `main`, runs it, and returns what it prints.
std::string RunWith(const std::string& object, const std::string& main);

// Matches a function that throws a CompilerFailure whose summary has all of these.
template <typename... Parts>
auto Rejects(const Parts&... parts) {
  return testing::ThrowsMessage<CompilerFailure>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace passgym::test
