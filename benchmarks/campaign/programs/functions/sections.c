// All the code of a function with a section is in that section, even that of a twin or a helper.
// for: mergefunc enable-machine-outliner always-inline
void note(unsigned long x);
void show(const char* what, int value);
void* caller(void);
extern char __start_ram[], __stop_ram[];

static int helper(unsigned n) {
  for (unsigned i = 0; i < n; i++) note(i * 7 + n / 3);
  note(n * n + 5);
  char* const here = caller();
  return here >= __start_ram && here <= __stop_ram;
}

__attribute__((section("ram"), flatten, noinline)) static int in_ram(unsigned n) {
  return helper(n) + helper(n + 1) + helper(n + 2) + helper(n + 5);
}

#define TWIN(name)                                        \
  __attribute__((noinline)) static int name(unsigned n) { \
    note(n);                                              \
    note(n * 3);                                          \
    char* const here = caller();                          \
    return here >= __start_ram && here <= __stop_ram;     \
  }
TWIN(ordinary)
__attribute__((section("ram"))) TWIN(placed)

    void run(int n) {
  show("flattened", in_ram(n));
  show("ordinary", ordinary(n));
  show("placed", placed(n));
}
