// State machines and parsers. Each reads `text` and emits the tokens that it finds.
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

using enum service::ScalarType;

// The statement that consumes a token's value.
using Emit = std::function<std::string(std::string_view value)>;

void WriteMachine(Writer& w, base::Rng& rng, const Loop& i, const Emit& emit) {
  static constexpr std::string_view kActions[] = {"value = value * 31 + c;", "value++;",
                                                  "value ^= c;", "value = c;"};
  const int states = rng.Between(3, 7);
  w.Lines({"int state = 0;", "uint32_t value = 0;"});
  w.For({i}, [&] {
    w.Lines({"const uint8_t c = text[i];", "switch (state) {"});
    for (int state = 0; state < states; ++state) {
      w.Open("case {}:", state);
      w.Open("if (c < '{:c}')", rng.Between('A', 'Z'));
      w.Line("{}", state == states - 1 ? emit("value") : std::string(rng.Pick(kActions)));
      w.Line("state = {};", (state + 1) % states);
      for (int arms = rng.Between(0, 2); arms > 0; --arms) {
        const int first = 'a' + 12 * (2 - arms);
        w.Else(std::format("c >= '{:c}' && c <= '{:c}'", first, first + rng.Between(2, 11)));
        if (rng.Chance(0.6)) w.Line("{}", rng.Pick(kActions));
        w.Line("state = {};", rng.Below(states));
      }
      w.Lines({"}", "break;", "}"});
    }
    w.Close();
  });
}

void WriteTableMachine(Writer& w, base::Rng& rng, const Loop& i, const Emit& emit) {
  const int states = rng.Between(3, 12);
  const int classes = rng.Between(3, 6);
  std::string table = std::format("static const {} next_state[{}][{}] = {{\n",
                                  rng.Chance(0.5) ? "uint8_t" : "int", states, classes);
  for (int state = 0; state < states; ++state) {
    std::vector<std::string> row(classes);
    for (std::string& next : row) next = std::to_string(rng.Below(states));
    row[rng.Below(classes)] = std::to_string((state + 1) % states);
    table += std::format("    {{{}}},\n", base::Join(row, ", "));
  }
  w.Declare(table + "};");
  w.Helper("int class_of(uint8_t c)", [&] {
    if (rng.Chance(0.3)) return w.Line("return c % {};", classes);
    for (int k = 1; k < classes; ++k) w.Line("if (c < {}) return {};", 32 + 95 * k / classes, k);
    w.Line("return 0;");
  });
  w.Line("int state = 0;");
  const int unroll = rng.Pick(std::array{1, 1, 2, 4});
  w.Nest({i}, {.unroll = unroll}, [&](const Offsets& at) {
    w.Line("state = next_state[state][class_of(text[{}])];", Index(i, at));
    w.Line("if (state == {}) {}", states - 1, emit("(uint32_t)" + Grouped(Index(i, at))));
  });
}

void WriteNumbers(Writer& w, base::Rng& rng, const Loop& i, const Emit& emit) {
  const bool hexadecimal = rng.Chance(0.4);
  const bool signs = rng.Chance(0.5);
  w.Helper("int digit_of(uint8_t c)", [&] {
    w.Line("if (c >= '0' && c <= '9') return c - '0';");
    if (hexadecimal) w.Line("if (c >= 'A' && c <= 'F') return c - 'A' + 10;");
    w.Line("return -1;");
  });
  w.Open("for ({} i = 0; i < {}; i++)", w.index_type(), i.end);
  w.Line("if (digit_of(text[i]) < 0) continue;");
  if (signs) w.Line("const int negative = i > 0 && text[i - 1] == '-';");
  w.Line("uint32_t value = 0;");
  w.Open("while (i < {} && digit_of(text[i]) >= 0)", i.end);
  w.Line("value = value * {} + digit_of(text[i++]);", hexadecimal ? 16 : 10);
  w.Close();
  if (signs) w.Line("if (negative) value = -value;");
  w.Lines({emit("value"), "}"});
}

void WriteFields(Writer& w, base::Rng& rng, const Loop& i, const Emit& emit) {
  w.Lines({"int quoted = 0;", "uint32_t field = 0;"});
  w.For({i}, [&] {
    w.Lines({"const uint8_t c = text[i];", "if (c == '\"') {", "quoted = !quoted;"});
    if (rng.Chance(0.5)) {
      w.Else(std::format("c == '%' && i + 1 < {}", i.end));
      w.Line("field += text[++i];");
    }
    w.Else(rng.Chance(0.5) ? "c == ',' && !quoted" : "!quoted && (c == ' ' || c == ',')");
    w.Lines({emit("field"), "field = 0;", "} else {",
             rng.Pick(std::array{"field++;", "field = field * 33 + c;", "field += c != ' ';"}),
             "}"});
  });
}

void WriteBrackets(Writer& w, base::Rng& rng, const Loop& i, const Emit& emit) {
  const int capacity = rng.Between(4, 32);
  w.Line("{} opened[{}];", w.index_type(), capacity);
  w.Line("int depth = 0;");
  w.For({i}, [&] {
    w.Open("if (text[i] == '(' && depth < {})", capacity);
    w.Line("opened[depth++] = i;");
    w.Else("text[i] == ')' && depth > 0");
    w.Lines({"depth--;", emit("(uint32_t)(i - opened[depth])")});
    if (rng.Chance(0.5)) w.Lines({"} else if (text[i] == '.') {", "depth /= 2;"});
    w.Close();
  });
}

void WriteUtf8(Writer& w, base::Rng& rng, const Loop& i, const Emit& emit) {
  w.Lines({"int pending = 0;", "uint32_t code = 0;"});
  w.For({i}, [&] {
    w.Lines({"const uint8_t c = text[i];", "if (c < 0x80) {", "pending = 0;", emit("c"),
             "} else if (c >= 0xc0) {", "pending = c < 0xe0 ? 1 : c < 0xf0 ? 2 : 3;",
             "code = c & (0x3f >> pending);", "} else if (pending > 0) {",
             "code = (code << 6) | (c & 0x3f);", "if (--pending == 0) " + emit("code")});
    if (rng.Chance(0.5)) w.Lines({"} else {", emit("0xfffd")});
    w.Close();
  });
}

void WriteVarints(Writer& w, base::Rng& rng, const Loop& i, const Emit& emit) {
  w.Lines({"int shift = 0;", "uint32_t value = 0;"});
  w.For({i}, [&] {
    w.Lines({"value |= (uint32_t)(text[i] & 0x7f) << shift;", "shift += 7;",
             "if ((text[i] & 0x80) && shift < 32) continue;"});
    if (rng.Chance(0.5)) w.Line("value = (value >> 1) ^ -(value & 1);");
    w.Lines({emit("value"), "value = 0;", "shift = 0;"});
  });
}

struct Grammar {
  std::string_view title;
  void (*write)(Writer& w, base::Rng& rng, const Loop& i, const Emit& emit);
  int lowest;  // Of the text's bytes, chosen so that random text is rich in tokens.
  int highest;
};

constexpr Grammar kGrammars[] = {
    {"A state machine", WriteMachine, ' ', '~'},
    {"A state machine", WriteMachine, '0', 'z'},
    {"A state machine", WriteMachine, 'A', 'z'},
    {"A table-driven state machine", WriteTableMachine, ' ', '~'},
    {"A parser of numbers", WriteNumbers, ',', 'F'},
    {"A parser of quoted fields", WriteFields, ' ', '2'},
    {"A matcher of brackets", WriteBrackets, '(', '/'},
    {"A lenient UTF-8 decoder", WriteUtf8, 0x60, 0xf7},
    {"A decoder of variable-length integers", WriteVarints, 0, 255},
};

}  // namespace

datasets::Kernel GenerateParser(base::Rng& rng) {
  static constexpr std::pair<std::string_view, std::string_view> kSinks[] = {
      {"stores its tokens", "tokens[result++] = {};"},
      {"hashes its tokens", "result = result * 31 + {};"},
      {"finds its largest token", "result = larger(result, {});"},
      {"tallies its tokens", "result += ++tokens[{} % 16];"},
  };
  static constexpr std::string_view kConversions[] = {
      "token < 255 ? token : 255", "token ^ (token >> 4)", "token % 97", "token * token + 1",
      "token - 'a' < 26 ? token - 'a' + 'A' : token"};
  Writer w(rng);
  const Grammar grammar = rng.Pick(kGrammars);
  const Loop i = w.Size("n", "i", rng.Between(3000, 8000));
  w.Input("text", kU8, {i}, grammar.lowest, grammar.highest);
  const auto [purpose, statement] = rng.Pick(kSinks);
  // No grammar emits more than one token per byte.
  if (statement.starts_with("tokens")) w.Output("tokens", kU32, {i}, 0, 9);
  if (statement.starts_with("result +=")) w.Output("tokens", kU32, {{"t", "0", "16"}}, 0, 9);
  if (Mentions(statement, "larger")) {
    w.Helper("uint32_t larger(uint32_t a, uint32_t b)", [&] { w.Line("return a > b ? a : b;"); });
  }
  const bool converts = rng.Chance(0.7);
  if (converts) {
    w.Helper("uint32_t convert(uint32_t token)",
             [&] { w.Line("return {};", rng.Pick(kConversions)); });
  }
  w.Line("uint32_t result = 0;");
  grammar.write(w, rng, i, [&](std::string_view value) {
    const std::string token = converts ? std::format("convert({})", value) : std::string(value);
    return std::vformat(statement, std::make_format_args(token));
  });
  w.Return(kU32, "result");
  return w.Finish(std::format("{} that {}.", grammar.title, purpose));
}

}  // namespace passgym::kernels
