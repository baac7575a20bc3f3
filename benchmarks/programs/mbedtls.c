#include <mbedtls/asn1.h>
#include <mbedtls/base64.h>
#include <mbedtls/bignum.h>
#include <mbedtls/ccm.h>
#include <mbedtls/sha256.h>

#include "digest.h"

static unsigned char text[200], sealed[216], coded[400];

int main(void) {
  mbedtls_ccm_context cipher;
  mbedtls_mpi base, modulus;
  size_t size;
  fill_with_text((char*)text, sizeof text);
  mbedtls_ccm_init(&cipher);
  mbedtls_mpi_init(&base);
  mbedtls_mpi_init(&modulus);
  if (mbedtls_sha256_ret(text, sizeof text, coded, 0) ||
      mbedtls_ccm_setkey(&cipher, MBEDTLS_CIPHER_ID_AES, coded, 128) ||
      mbedtls_ccm_encrypt_and_tag(&cipher, 200, coded, 12, NULL, 0, text, sealed, sealed + 200, 16) ||
      mbedtls_mpi_read_binary(&base, sealed, 40) || mbedtls_mpi_read_binary(&modulus, text, 48) ||
      mbedtls_mpi_set_bit(&modulus, 0, 1) ||
      mbedtls_mpi_exp_mod(&base, &base, &base, &modulus, NULL) ||
      mbedtls_mpi_write_binary(&base, sealed, 48) ||
      mbedtls_base64_encode(coded, sizeof coded, &size, sealed, sizeof sealed))
    return 1;
  add_to_digest(coded, size);
  return print_digest();
}
