#include <qrencode.h>

#include "digest.h"

int main(void) {
  static char text[200] = "0123456789012 MIXED ";
  for (int size = 20; size < 200; size += 45) {
    fill_with_text(text + 20, size - 20);
    QRcode* code = QRcode_encodeString(text, 0, (QRecLevel)(next_number() % 4), QR_MODE_8, 1);
    if (!code) return 1;
    add_to_digest(code->data, (size_t)code->width * code->width);
    QRcode_free(code);
  }
  return print_digest();
}
