typedef float v8 __attribute__((vector_size(32)));
struct Vec {
  v8 v;
};
// always_inline so that files built for different CPUs never share one copy.
inline __attribute__((always_inline)) Vec poly(Vec a) {
  v8 x = a.v, y = x * 0.5f + 1.5f;
  y = y * x + 2.5f;
  y = y * x + 3.5f;
  y = y * x + 4.5f;
  y = y * x + 5.5f;
  y = y / (x + 6.5f);
  y = y * x + 7.5f;
  y = y / (x + 8.5f);
  y = y * x + 9.5f;
  y = y / (x + 10.5f);
  return {y};
}
#define KERNELS(S)                                               \
  extern "C" void once_##S(Vec* p) { p[0] = poly(p[0]); }        \
  extern "C" void twice_##S(Vec* p) { p[0] = poly(poly(p[0])); } \
  extern "C" void next_##S(Vec* p) { p[0] = poly(p[1]); }        \
  extern "C" void back_##S(Vec* p) { p[1] = poly(p[0]); }        \
  extern "C" void pair_##S(Vec* p) {                             \
    p[0] = poly(p[1]);                                           \
    p[1] = poly(p[2]);                                           \
    p[2] = poly(p[3]);                                           \
  }
