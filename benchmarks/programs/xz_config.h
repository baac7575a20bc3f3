#define SIZEOF_SIZE_T __SIZEOF_SIZE_T__
#define HAVE_INTTYPES_H 1
#define HAVE_STDBOOL_H 1
#define HAVE_STDINT_H 1
#define HAVE_DECODER_LZMA2 1
#define HAVE_ENCODER_LZMA2 1
#define HAVE_MF_BT4 1
#define HAVE_MF_HC4 1
#define MYTHREAD_H  // Leaves out a header that needs signals.
