#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// `kind` is '0' for a number, 'a' for a name, 0 at the end, or else the character itself.
struct Token {
  char kind;
  double value;
  const char* begin;
  const char* end;
};

struct Token scan(const char* text);

#ifdef __cplusplus
}
#endif
