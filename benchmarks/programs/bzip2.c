#include <bzlib.h>
#include <stdlib.h>
#include <string.h>

#include "digest.h"

static char text[20000], packed[22000], back[20000];

void bz_internal_error(int code) { _Exit(code); }

int main(void) {
  fill_with_text(text, sizeof text);
  for (int is_small = 0; is_small < 2; is_small++) {
    unsigned size = sizeof packed, back_size = sizeof back;
    if (BZ2_bzBuffToBuffCompress(packed, &size, text, sizeof text, 1, 0, is_small) != BZ_OK ||
        BZ2_bzBuffToBuffDecompress(back, &back_size, packed, size, is_small, 0) != BZ_OK ||
        memcmp(text, back, sizeof text) != 0)
      return 1;
    add_to_digest(packed, size);
  }
  return print_digest();
}
