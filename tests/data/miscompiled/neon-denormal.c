#define NOINLINE __attribute__((noinline))
float a[4], b[4] = {1e-40f, 1e-40f, 1e-40f, 1e-40f}, c[40];
NOINLINE void f(float x, float y, float z, float w) {
  a[0] = b[0] + x;
  a[1] = b[1] + y;
  a[2] = b[2] + z;
  a[3] = b[3] + w;
}
NOINLINE void g(float x, float y) {
  a[0] = x * y + c[3];
  a[1] = y * y + c[17];
}
int main(void) {
  volatile float t = 1e-40f, u = 1e-20f;
  f(t, t, t, t);
  int bad = a[0] == 0;
  g(u, u);
  return bad | (a[0] == 0) << 1;
}
