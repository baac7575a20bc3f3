/* A test program with something for most passes: globals, tables, switches, loops, helpers. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum kind { BOLT, NUT, WASHER, SPRING, GEAR, AXLE };

struct item {
  char name[16];
  enum kind kind;
  int count;
  float weight;
  struct item *next;
};

static struct {
  int added, removed;
  double mass;
} totals;

static _Thread_local int depth;
static const char *const kUnits[] = {"g", "kg", "t"};

static const char *kind_name(enum kind kind) {
  switch (kind) {
    case BOLT: return "bolt";
    case NUT: return "nut";
    case WASHER: return "washer";
    case SPRING: return "spring";
    case GEAR: return "gear";
    default: return "axle";
  }
}

static int price(enum kind kind, int unused) {
  switch (kind) {
    case BOLT: return 12;
    case NUT: return 5;
    case WASHER: return 2;
    case SPRING: return 31;
    case GEAR: return 170;
    default: return 260;
  }
}

static unsigned hash(const char *text) {
  unsigned value = 17;
  while (*text) value = value * 33 + (unsigned char)*text++;
  return value;
}

static unsigned hash_again(const char *text) {
  unsigned value = 17;
  while (*text) value = value * 33 + (unsigned char)*text++;
  return value;
}

static int sum(int count, ...) {
  va_list values;
  int total = 0;
  va_start(values, count);
  for (int i = 0; i < count; i++) total += va_arg(values, int);
  va_end(values);
  return total;
}

struct item *add(struct item *list, const char *name, enum kind kind, int count) {
  for (struct item *item = list; item; item = item->next) {
    if (hash(item->name) == hash_again(name) && strcmp(item->name, name) == 0) {
      item->count += count;
      return list;
    }
  }
  struct item *item = malloc(sizeof *item);
  if (__builtin_expect(item == NULL, 0)) abort();
  memset(item, 0, sizeof *item);
  strncpy(item->name, name, sizeof item->name - 1);
  item->kind = kind;
  item->count = count;
  item->weight = 0.5f * price(kind, count);
  item->next = list;
  totals.added++;
  totals.mass += item->weight * count;
  return item;
}

int value(const struct item *item) {
  if (!item) return 0;
  depth++;
  return item->count * price(item->kind, 0) + value(item->next);
}

int interpret(const unsigned char *code) {
  static void *const kLabels[] = {&&stop, &&increment, &&twice};
  int result = 0;
  goto *kLabels[*code++];
increment:
  result++;
  goto *kLabels[*code++];
twice:
  result *= 2;
  goto *kLabels[*code++];
stop:
  return result;
}

void smooth(float *restrict out, const float *restrict in, int rows, int columns) {
  for (int row = 0; row < rows; row++) {
    for (int column = 1; column < columns - 1; column++) {
      const float *at = in + row * columns + column;
      out[row * columns + column] = (at[-1] + at[0] + at[1]) / 3;
    }
  }
}

int main(void) {
  struct item *list = NULL;
  for (int i = 0; i < 20; i++) list = add(list, kind_name(i % 6), i % 6, i / 3 + i % 3);
  int unit = 0;
  for (; totals.mass > 1000 && unit < 2; unit++) totals.mass /= 1000;
  printf("inventory\n");
  printf("of parts\n");
  printf("%d %.2f %s\n", value(list), totals.mass, kUnits[unit]);
  printf("%d\n", sum(3, totals.added, depth, interpret((const unsigned char *)"\1\2\1\2")));
  while (list) {
    struct item *next = list->next;
    free(list);
    list = next;
  }
  return 0;
}
