static char* fwd(char* p, unsigned long n) { return &p[n]; }
static char* mov(char* p, long n) { return &p[n]; }
__attribute__((noinline)) int a(char* p, unsigned long n) { return fwd(p, n) < p; }
__attribute__((noinline)) int b(char* p, long n) { return mov(p, n) < p; }
char s[9];
volatile long k = -1;
int main(void) { return a(s + 4, 1) != 0 || b(s + 4, k) != 1; }
