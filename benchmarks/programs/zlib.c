#include <string.h>
#include <zlib.h>

#include "digest.h"

static Bytef text[20000], packed[22000], back[20000];

int main(void) {
  fill_with_text((char*)text, sizeof text);
  for (int level = 0; level <= 9; level += 3) {
    uLongf size = sizeof packed, back_size = sizeof back;
    if (compress2(packed, &size, text, sizeof text, level) != Z_OK ||
        uncompress(back, &back_size, packed, size) != Z_OK || memcmp(text, back, sizeof text) != 0)
      return 1;
    add_to_digest(packed, size);
  }
  return print_digest();
}
