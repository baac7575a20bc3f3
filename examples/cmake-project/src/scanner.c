#include "scanner.h"

#include <ctype.h>

struct Token scan(const char* text) {
  while (isspace((unsigned char)*text)) text++;
  struct Token token = {*text, 0, text, text};
  if (isdigit((unsigned char)*text)) {
    token.kind = '0';
    while (isdigit((unsigned char)*text)) token.value = 10 * token.value + (*text++ - '0');
    if (*text == '.') {
      for (double unit = 0.1; isdigit((unsigned char)*++text); unit /= 10)
        token.value += unit * (*text - '0');
    }
  } else if (isalpha((unsigned char)*text)) {
    token.kind = 'a';
    while (isalnum((unsigned char)*text)) text++;
  } else if (*text != 0) {
    text++;
  }
  token.end = text;
  return token;
}
