#include <lz4frame.h>
#include <string.h>

#include "digest.h"

static char text[20000], packed[22000], back[20000];

int main(void) {
  fill_with_text(text, sizeof text);
  for (int level = 0; level <= 12; level += 6) {
    const LZ4F_preferences_t preferences = {.compressionLevel = level};
    size_t size = LZ4F_compressFrame(packed, sizeof packed, text, sizeof text, &preferences);
    size_t back_size = sizeof back;
    LZ4F_dctx* context;
    if (LZ4F_isError(size) || LZ4F_createDecompressionContext(&context, LZ4F_VERSION) ||
        LZ4F_decompress(context, back, &back_size, packed, &size, NULL) ||
        memcmp(text, back, sizeof text) != 0)
      return 1;
    add_to_digest(packed, size);
  }
  return print_digest();
}
