// Once helper's variable is in a function's frame, no later call there can be a jump.
int sink(int*);

void helper(int x) {
  while (sink(&x) > sink(0)) x += sink(&x);
}

int f(int (*next)(int), int x) {
  helper(x);
  return next(x);
}

static void between(int x) {
  helper(x);
  helper(x + 1);
  *(volatile int*)8 = x;
}

int g(int (*next)(int), int x) {
  between(x);
  return next(x);
}

int plain(int x) {
  helper(x);
  return x;
}
