/* Splits an arithmetic expression into tokens, and evaluates it. */

enum kind { END, NUMBER, NAME, PLUS, MINUS, TIMES, DIVIDE, OPEN, CLOSE, BAD };

struct lexer {
  const char *at;
  enum kind kind;
  long number;
  int line, errors;
  const long *variables; /* One for each lower-case letter. */
};

static int is_digit(char c) { return c >= '0' && c <= '9'; }

static int hex_value(char c) {
  if (is_digit(c)) return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  if (c >= 'A' && c <= 'F') return c - 'A' + 10;
  return -1;
}

static void read_number(struct lexer *lexer) {
  int base = 10;
  if (lexer->at[0] == '0' && lexer->at[1] == 'x') {
    base = 16;
    lexer->at += 2;
  }
  lexer->kind = NUMBER;
  lexer->number = 0;
  for (int digit; (digit = hex_value(*lexer->at)) >= 0 && digit < base; lexer->at++) {
    lexer->number = lexer->number * base + digit;
  }
}

static void advance(struct lexer *lexer) {
  for (;; lexer->at++) {
    if (*lexer->at == '\n') {
      lexer->line++;
    } else if (*lexer->at != ' ' && *lexer->at != '\t') {
      break;
    }
  }
  char c = *lexer->at;
  if (is_digit(c)) {
    read_number(lexer);
    return;
  }
  if (c != '\0') lexer->at++;
  switch (c) {
    case '\0': lexer->kind = END; break;
    case '+': lexer->kind = PLUS; break;
    case '-': lexer->kind = MINUS; break;
    case '*': lexer->kind = TIMES; break;
    case '/': lexer->kind = DIVIDE; break;
    case '(': lexer->kind = OPEN; break;
    case ')': lexer->kind = CLOSE; break;
    default:
      lexer->kind = c >= 'a' && c <= 'z' ? NAME : BAD;
      if (lexer->kind == NAME) lexer->number = lexer->variables[c - 'a'];
  }
}

static long sum(struct lexer *lexer);

static long factor(struct lexer *lexer) {
  enum kind kind = lexer->kind;
  long value = lexer->number;
  advance(lexer);
  if (kind == NUMBER || kind == NAME) return value;
  if (kind == MINUS) return -factor(lexer);
  if (kind == OPEN) {
    value = sum(lexer);
    if (lexer->kind != CLOSE) lexer->errors++;
    advance(lexer);
    return value;
  }
  lexer->errors++;
  return 0;
}

static long product(struct lexer *lexer) {
  long value = factor(lexer);
  while (lexer->kind == TIMES || lexer->kind == DIVIDE) {
    enum kind kind = lexer->kind;
    advance(lexer);
    long right = factor(lexer);
    if (kind == TIMES) {
      value *= right;
    } else if (right == 0) {
      lexer->errors++;
    } else {
      value /= right;
    }
  }
  return value;
}

static long sum(struct lexer *lexer) {
  long value = product(lexer);
  while (lexer->kind == PLUS || lexer->kind == MINUS) {
    enum kind kind = lexer->kind;
    advance(lexer);
    value += kind == PLUS ? product(lexer) : -product(lexer);
  }
  return value;
}

/* Returns 0, or the line on which reading stopped if there was an error. */
int evaluate(const char *text, const long *variables, long *result) {
  struct lexer lexer = {.at = text, .line = 1, .variables = variables};
  advance(&lexer);
  *result = sum(&lexer);
  return lexer.errors > 0 || lexer.kind != END ? lexer.line : 0;
}
