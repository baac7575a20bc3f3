// Hashing and bit work. A random mixing function is put to one of several uses. All arithmetic is
// on WORD, which is unsigned.
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

using enum service::ScalarType;

void WriteMixStep(Writer& w, base::Rng& rng, int bits) {
  const int shift = rng.Between(3, bits - 3);
  const uint64_t odd = (rng.Next() >> (64 - bits)) | 1;
  switch (rng.Between(0, 8)) {
    case 0:
      return w.Line("x ^= x >> {};", shift);
    case 1:
      return w.Line("x += x << {};", shift);
    case 2:
    case 3:
      return w.Line("x *= {:#x}u;", odd);
    case 4:
      w.Helper("WORD rotate(WORD x, int by)",
               [&] { w.Line("return (x << by) | (x >> ({} - by));", bits); });
      return w.Line("x = rotate(x, {}) + {:#x}u;", shift, odd);
    case 5:
      w.Helper("WORD count_ones(WORD x)", [&] {
        w.Lines({"const WORD ones = ~(WORD)0;", "x -= (x >> 1) & (ones / 3);",
                 "x = (x & (ones / 5)) + ((x >> 2) & (ones / 5));",
                 "x = (x + (x >> 4)) & (ones / 17);"});
        w.Line("return (x * (ones / 255)) >> {};", bits - 8);
      });
      return w.Line("x += count_ones(x) << {};", shift);
    case 6:
      w.Helper("WORD swap_bytes(WORD x)", [&] {
        w.Line("WORD swapped = 0;");
        w.Line("for (int at = 0; at < {}; at += 8) swapped = (swapped << 8) | ((x >> at) & 255);",
               bits);
        w.Line("return swapped;");
      });
      return w.Line("x = swap_bytes(x);");
    case 7:
      return w.Line("for (int bit = 0; bit < {}; bit++) x = (x >> 1) ^ ((x & 1) ? {:#x}u : 0);",
                    rng.Pick(std::array{2, 4, 8}), odd);
    default:
      return w.Line("x ^= (x << {}) & {:#x}u;", shift, odd);
  }
}

void WriteDigest(Writer& w, base::Rng& rng, const Loop& i, service::ScalarType word) {
  const int lanes = rng.Pick(std::array{1, 1, 2, 4});
  const char combine = rng.Pick(std::array{'^', '+'});
  for (int lane = 0; lane < lanes; ++lane) w.Line("WORD h{} = {};", lane, rng.Between(1, 9999));
  w.Nest({i}, {.unroll = lanes}, [&](const Offsets& at) {
    w.Line("h{0} = mix(h{0} {1} in[{2}]);", at.at("i"), combine, Index(i, at));
  });
  for (int lane = 1; lane < lanes; ++lane) w.Line("h0 = mix(h0) ^ h{};", lane);
  w.Return(word, "h0");
}

void WriteMap(Writer& w, base::Rng& rng, const Loop& i, service::ScalarType word) {
  const Array out = w.Output("out", word, {i}, 0, 255);
  const bool counter = rng.Chance(0.5);
  const int unroll = rng.Pick(std::array{1, 1, 2, 4});
  w.MaybeOutline("hash_all", [&] {
    w.Nest({i}, {.unroll = unroll}, [&](const Offsets& at) {
      const std::string index = Index(i, at);
      w.Line("{} = mix(in[{}]){};", out.At(at), index,
             counter ? std::format(" ^ mix({})", index) : "");
    });
  });
}

void WriteRolling(Writer& w, base::Rng& rng, const Loop& i) {
  const int window = rng.Between(4, 32);
  w.Lines({"WORD hash = 0;", "int32_t boundaries = 0;"});
  w.For({i}, [&] {
    w.Line("hash += mix(in[i]);");
    w.Line("if (i >= {0}) hash -= mix(in[i - {0}]);", window);
    w.Line("if (hash % {} == 0) boundaries++;", rng.Between(5, 64));
  });
  w.Return(kI32, "boundaries");
}

void WriteBloom(Writer& w, base::Rng& rng, const Loop& i) {
  const int words = 64 << rng.Between(0, 3);
  const Loop slot = {"s", "0", std::to_string(words)};
  w.Output("filter", kU32, {slot}, 0, 255);
  w.For({slot}, [&] { w.Line("filter[s] = 0;"); });
  w.Line("int32_t seen = 0;");
  w.For({i}, [&] {
    w.Lines({"WORD hash = mix(in[i]);", "int present = 1;"});
    w.For({{"probe", "0", std::to_string(rng.Between(2, 4))}}, [&] {
      w.Line("uint32_t *word = &filter[(hash >> 5) % {}];", words);
      w.Lines({"present &= (*word >> (hash & 31)) & 1;", "*word |= 1u << (hash & 31);",
               "hash = (hash >> 7) ^ (hash * 31);"});
    });
    w.Line("seen += present;");
  });
  w.Return(kI32, "seen");
}

void WriteTable(Writer& w, base::Rng& rng, const Loop& i, service::ScalarType word) {
  const int slots = rng.Pick(std::array{509, 1024, 2039, 2048});
  const Loop slot = {"s", "0", std::to_string(slots)};
  w.Output("table", word, {slot}, 0, 255);
  w.For({slot}, [&] { w.Line("table[s] = 0;"); });
  w.Line("int32_t inserted = 0;");
  w.For({i}, [&] {
    w.Lines({"const WORD key = (WORD)in[i] + 1;", "const WORD hash = mix(key);"});
    w.Open("for (WORD probe = 0; probe < {}; probe++)", rng.Between(2, 6));
    w.Line("WORD *slot = &table[(hash + {}) % {}];", rng.Chance(0.5) ? "probe" : "probe * probe",
           slots);
    w.Lines({"if (*slot == key) break;", "if (*slot == 0) {", "*slot = key;", "inserted++;",
             "break;", "}"});
    w.Close();
  });
  w.Return(kI32, "inserted");
}

}  // namespace

datasets::Kernel GenerateHashing(base::Rng& rng) {
  Writer w(rng);
  const service::ScalarType word = rng.Pick(std::array{kU32, kU64});
  const int bits = word == kU32 ? 32 : 64;
  w.Declare(std::format("#define WORD {}", CType(word)));
  w.Helper("WORD mix(WORD x)", [&] {
    for (int steps = rng.Between(2, 5); steps > 0; --steps) WriteMixStep(w, rng, bits);
    w.Line("return x ^ (x >> {});", bits / 2);
  });
  enum Use { kDigest, kMap, kRolling, kBloom, kTable };
  const auto use = static_cast<Use>(rng.Between(0, 4));
  // Only a map vectorises, so it needs more values to take as long.
  const Loop i =
      w.Size("n", "i", use == kMap ? rng.Between(12'000, 18'000) : rng.Between(2000, 3500));
  const auto [type, highest] = rng.Pick(std::array<std::pair<service::ScalarType, double>, 3>{
      {{kU8, 255}, {kU16, 65'535}, {word, 4e9}}});
  w.Input("in", type, {i}, 0, highest);
  switch (use) {
    case kDigest:
      WriteDigest(w, rng, i, word);
      return w.Finish("The digest of a message.");
    case kMap:
      WriteMap(w, rng, i, word);
      return w.Finish("The hash of each value.");
    case kRolling:
      WriteRolling(w, rng, i);
      return w.Finish("Chunk boundaries from a rolling hash.");
    case kBloom:
      WriteBloom(w, rng, i);
      return w.Finish("Insertion into a Bloom filter.");
    default:
      WriteTable(w, rng, i, word);
      return w.Finish("Insertion into an open-addressed hash table.");
  }
}

}  // namespace passgym::kernels
