#include <lzma.h>
#include <string.h>

#include "digest.h"

static uint8_t text[20000], packed[22000], back[20000];

int main(void) {
  lzma_options_lzma options;
  const lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN}};
  size_t size = 0, read = 0, written = 0;
  fill_with_text((char*)text, sizeof text);
  lzma_lzma_preset(&options, 6);
  options.dict_size = 4096;
  if (lzma_raw_buffer_encode(filters, NULL, text, sizeof text, packed, &size, sizeof packed) ||
      lzma_raw_buffer_decode(filters, NULL, packed, &read, size, back, &written, sizeof back) ||
      memcmp(text, back, sizeof text) != 0)
    return 1;
  add_to_digest(packed, size);
  return print_digest();
}
