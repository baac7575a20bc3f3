#include <stdio.h>
#include <stdlib.h>
typedef struct N {
  struct N *kid, *next;
} N;
static int plus(int a, int b) { return a + b; }
int count(N* n) {
  if (!n) return 0;
  int k = 1 + count(n->kid);
  return plus(k, count(n->next));
}
int main() {
  int M = 3000000;
  N* v = calloc(M, sizeof *v);
  for (int i = 0; i + 1 < M; i++) v[i].next = v + i + 1;
  printf("%d\n", count(v));
}
