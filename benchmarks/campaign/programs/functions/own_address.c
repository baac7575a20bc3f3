// Twins that each compare a pointer with their own address, and twins that the other file compares.
// for: mergefunc
void note(unsigned long x);
void show(const char* what, int value);
int are_same(void* first, void* second);

struct slot {
  void (*handler)(struct slot*);
  unsigned total[4];
};

#define HANDLER(name)                                       \
  void name(struct slot* s) {                               \
    for (int i = 0; i < 4; i++) note(s->total[i] += i * 3); \
    if (s->handler == name) s->handler = 0;                 \
  }
HANDLER(on_read)
HANDLER(on_write)

#define TWIN(name)                                \
  static void name(int n) {                       \
    for (int i = 0; i < n; i++) note(i * n + 11); \
  }
TWIN(first)
TWIN(second)

void run(int n) {
  struct slot slots[] = {{on_read, {n}}, {on_write, {n}}};
  for (int i = 0; i < 2; i++) {
    (*(struct slot* volatile[]){slots + i})->handler(slots + i);
    show("unhooked", slots[i].handler == 0);
  }
  first(n);
  show("same", are_same(first, second));
}
