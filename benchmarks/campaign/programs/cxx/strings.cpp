// Members of std::string, which the library exports, may be inlined or called.
// for: elim-avail-extern globaldce inline-threshold function-attrs
#include <string>

unsigned Run(unsigned n) {
  std::string text = "ab";
  for (unsigned i = 0; i < n; ++i) text += static_cast<char>('a' + i);
  text += text;
  return text.size() * 100 + text.find('b', 2) + text.back();
}
