#include <gsm.h>

#include "digest.h"

int main(void) {
  gsm encoder = gsm_create(), decoder = gsm_create();
  if (!encoder || !decoder) return 1;
  for (int frame = 0; frame < 50; frame++) {
    gsm_signal sound[160];
    gsm_frame packed;
    for (int i = 0; i < 160; i++) sound[i] = (gsm_signal)(i % (20 + frame) * 400 + next_number() % 900);
    gsm_encode(encoder, sound, packed);
    if (gsm_decode(decoder, packed, sound) != 0) return 1;
    add_to_digest(packed, sizeof packed);
    add_to_digest(sound, sizeof sound);
  }
  return print_digest();
}
