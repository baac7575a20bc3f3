#include <stdio.h>
double p(double, char*);
int main() {
  int d = 0;
  char s[4];
  for (int i = 1; i < 100000; i++) {
    double x = i * 0.3712345;
    d += p(x, s) != x * x;
  }
  printf("%d differ\n", d);
}
