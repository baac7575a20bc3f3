#include <string.h>
#include <tommath.h>

#include "digest.h"

// Makes an RSA key of two numbers, and takes a message there and back.
int main(void) {
  mp_int p, q, modulus, order, public, private, message, back;
  char text[200] = {0};
  fill_with_text(text, 40);
  if (mp_init_multi(&p, &q, &modulus, &order, &public, &private, &message, &back, NULL) ||
      mp_2expt(&p, 127) || mp_decr(&p) || mp_2expt(&q, 107) || mp_decr(&q) ||
      mp_mul(&p, &q, &modulus) || mp_decr(&p) || mp_decr(&q) || mp_lcm(&p, &q, &order))
    return 1;
  mp_set(&public, 65537);
  if (mp_invmod(&public, &order, &private) || mp_read_radix(&message, text, 36) ||
      mp_exptmod(&message, &public, &modulus, &back) ||
      mp_to_radix(&back, text, sizeof text, NULL, 10) ||
      mp_exptmod(&back, &private, &modulus, &back) || mp_cmp(&back, &message) != MP_EQ)
    return 1;
  add_to_digest(text, strlen(text));
  return print_digest();
}
