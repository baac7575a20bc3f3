#include <cstdio>
#include <string>
#include <vector>
std::string join(const std::vector<std::string>&, char);
std::vector<std::string> split(const std::string&, char);
int main() { std::puts(join(split("a,b,", ','), '+').c_str()); }
