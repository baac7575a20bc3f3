#include <math.h>
#include <stdio.h>
#include <string.h>
static int len(const char* b, const char* e) { return e - b; }
__attribute__((noinline)) double p(double x, char* s) { return pow(x, len(s, s + 2)); }
double other(double x) { return sin(x); }
