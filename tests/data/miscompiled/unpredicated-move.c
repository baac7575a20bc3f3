// For Exynos, a move that sets the flags would come between a comparison and its use.
__attribute__((noinline)) int pick(signed char x) {
  int y = 0;
  switch (x) {
    case 0: y = 3; break;
    case 1: y = 9; break;
    case 2: y = 4; break;
    case 3: y = 21; break;
    case 4: y = 6; break;
    case 90: y = 18; break;
    case -50: y = 21; break;
  }
  return y;
}

int main(void) { return pick(90) != 18 || pick(91) != 0 || pick(-50) != 21; }
