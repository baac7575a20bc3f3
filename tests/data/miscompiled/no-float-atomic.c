#define NOINLINE __attribute__((noinline))
const unsigned __int128 k __attribute__((aligned(16))) = 5;
NOINLINE int f(const unsigned __int128* p) { return __atomic_load_n(p, __ATOMIC_SEQ_CST); }
const unsigned __int128* volatile at = &k;
int main(void) { return f(at) != 5; }
