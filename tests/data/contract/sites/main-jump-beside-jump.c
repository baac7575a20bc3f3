#include <stdio.h>
long f(long, long);
long (*tab[2])(long, long) = {f, f};
int main() { printf("%ld\n", f(10000000, 0)); }
