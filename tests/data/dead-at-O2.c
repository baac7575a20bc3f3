// Only a level that inlines `level` sees that `missing` is never called.
volatile int sink;
void missing(void);

static void level(int* out, int n) {
  for (int i = 0; i < n; i++) sink = sink * i + n / 7;
  sink = sink / 3;
  *out = 0;
}

int main(int n, char** v) {
  int a, b;
  level(&a, n);
  level(&b, n + 1);
  if (a + b) missing();
}
