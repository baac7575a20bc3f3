// Fields far into a structure, and many tests that lead to a few distant exits.
// for: rebase shorten-branches
struct state {
  int first;
  char gap[300];
  int count, limit, sums[6];
  short halves[4];
  char second_gap[5000];
  long long wide;
  int last[4];
  struct state* next;
};
static struct state states[2] = {{.limit = 90, .next = &states[1]}, {.limit = 70, .next = states}};
static volatile int noise = 3;

__attribute__((noinline)) static int step(struct state* s, int x) {
  s->sums[0] += x, s->sums[1] ^= s->sums[0], s->sums[2] += s->sums[1] & 255;
  s->sums[3] += s->count++, s->sums[4] = s->sums[5] + s->first, s->sums[5] = s->sums[2] & 63;
  s->halves[x & 3] += 3, s->halves[1] ^= 5, s->wide += s->halves[0];
  s->last[0] += s->last[1] & 7, s->last[1] ^= s->last[2], s->last[2] += s->last[3]++;
  return s->count % s->limit == 0 || (s->sums[2] + x) % 41 == 0;
}

__attribute__((noinline)) static void shuffle(volatile struct state* s) {
  s->sums[0] += s->sums[1], s->sums[2] ^= s->sums[3], s->sums[4] = s->count - s->limit;
  s->sums[1] |= s->sums[5], s->sums[3] -= s->count, s->sums[5] &= s->sums[0] + s->sums[2];
  s->sums[0] &= 4095, s->sums[3] %= 999;
}

#define TRY(n)                                  \
  if (step(s, x + n)) goto failed;              \
  if (s->sums[(n) % 6] % 53 == n) goto unlucky;   \
  if (x * 0.5 != (double)noise + n) x += noise; \
  s->first += s->last[(n) % 4] & 3;
#define FOUR(n) TRY(n) TRY(n + 1) TRY(n + 2) TRY(n + 3)

__attribute__((noinline)) static int attempt(struct state* s, int x) {
  for (int i = 0; i < 3; i++, s = s->next) {
    FOUR(0) FOUR(4) FOUR(8)
    switch (x & 7) {
      case 0: continue;
      case 1: FOUR(12) break;
      case 2: x += s->limit; break;
      case 3: goto failed;
      case 5: noise = 2; break;
      case 6: FOUR(16) break;
    }
  }
  return x;
unlucky:
  s->first += noise;
failed:
  noise = s->count & 3;
  return -s->sums[4];
}

long run(long a, long b, long c, long d) {
  long sum = 0;
  for (int i = 0; i < 40; i++) sum += attempt(&states[i & 1], a + b + i) + c + d;
  shuffle(&states[sum & 1]);
  return sum + states[0].wide % 1009;
}
