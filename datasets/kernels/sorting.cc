// Sorting and searching. Each algorithm is the body of a function of `a` and `n` that orders by
// before(), and calls its index type INDEX and its element type KEY.
#include <algorithm>
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

void Swap(Writer& w) {
  w.Helper("void swap(KEY *left, KEY *right)",
           [&] { w.Lines({"const KEY saved = *left;", "*left = *right;", "*right = saved;"}); });
}

void Insertion(Writer& w) {
  w.Lines({"for (INDEX i = 1; i < n; i++) {", "const KEY key = a[i];", "INDEX j = i;",
           "for (; j > 0 && before(key, a[j - 1]); j--) a[j] = a[j - 1];", "a[j] = key;", "}"});
}

void Selection(Writer& w) {
  Swap(w);
  w.Lines({"for (INDEX i = 0; i + 1 < n; i++) {", "INDEX first = i;",
           "for (INDEX j = i + 1; j < n; j++) {", "if (before(a[j], a[first])) first = j;", "}",
           "swap(&a[i], &a[first]);", "}"});
}

void OddEven(Writer& w) {
  w.Lines({"for (INDEX round = 0; round < n; round++) {",
           "for (INDEX i = round % 2; i + 1 < n; i += 2) {", "const KEY x = a[i], y = a[i + 1];",
           "a[i] = before(y, x) ? y : x;", "a[i + 1] = before(y, x) ? x : y;", "}", "}"});
}

void Shell(Writer& w) {
  w.Lines({"for (INDEX gap = n / 2; gap > 0; gap /= 2) {", "for (INDEX i = gap; i < n; i++) {",
           "const KEY key = a[i];", "INDEX j = i;",
           "for (; j >= gap && before(key, a[j - gap]); j -= gap) a[j] = a[j - gap];",
           "a[j] = key;", "}", "}"});
}

void Heap(Writer& w) {
  Swap(w);
  w.Helper("void sift_down(KEY *a, INDEX root, INDEX n)", [&] {
    w.Lines({"while (2 * root + 1 < n) {", "INDEX child = 2 * root + 1;",
             "if (child + 1 < n && before(a[child], a[child + 1])) child++;",
             "if (!before(a[root], a[child])) return;", "swap(&a[root], &a[child]);",
             "root = child;", "}"});
  });
  w.Lines({"for (INDEX i = n / 2; i > 0; i--) sift_down(a, i - 1, n);",
           "for (INDEX last = n - 1; last > 0; last--) {", "swap(&a[0], &a[last]);",
           "sift_down(a, 0, last);", "}"});
}

void Quick(Writer& w) {
  Swap(w);
  w.Lines({"while (n > 1) {", "swap(&a[n / 2], &a[n - 1]);", "INDEX split = 0;",
           "for (INDEX i = 0; i + 1 < n; i++) {",
           "if (before(a[i], a[n - 1])) swap(&a[i], &a[split++]);", "}",
           "swap(&a[split], &a[n - 1]);", "sort(a, split);", "a += split + 1;", "n -= split + 1;",
           "}"});
}

void BinarySearch(Writer& w) {
  w.Lines({"INDEX low = 0, high = n;", "while (low < high) {",
           "const INDEX middle = low + (high - low) / 2;", "if (before(a[middle], key)) {",
           "low = middle + 1;", "} else {", "high = middle;", "}", "}", "return low;"});
}

void BranchlessSearch(Writer& w) {
  w.Lines({"INDEX low = 0;", "while (n > 1) {", "const INDEX half = n / 2;",
           "low += before(a[low + half - 1], key) ? half : 0;", "n -= half;", "}",
           "return low + before(a[low], key);"});
}

void LinearSearch(Writer& w) {
  w.Lines({"INDEX i = 0;", "while (i < n && before(a[i], key)) i++;", "return i;"});
}

void CountingSearch(Writer& w) {
  w.Lines({"INDEX rank = 0;", "for (INDEX i = 0; i < n; i++) rank += before(a[i], key);",
           "return rank;"});
}

struct Algorithm {
  std::string_view name;
  void (*write)(Writer& w);
  int longest;  // The length of array that takes some tens of microseconds.
};

constexpr Algorithm kSorts[] = {{"Insertion sort", Insertion, 220},
                                {"Selection sort", Selection, 150},
                                {"Odd-even sort", OddEven, 150},
                                {"Shell sort", Shell, 500},
                                {"Heapsort", Heap, 500},
                                {"Quicksort", Quick, 500}};
constexpr Algorithm kSearches[] = {{"binary search", BinarySearch, 500},
                                   {"branchless search", BranchlessSearch, 500},
                                   {"linear search", LinearSearch, 100},
                                   {"counting search", CountingSearch, 100}};

}  // namespace

datasets::Kernel GenerateSorting(base::Rng& rng) {
  Writer w(rng);
  const Numbers numbers = PickNumbers(rng);
  const Algorithm sort = rng.Pick(kSorts);
  const Algorithm search = rng.Pick(kSearches);
  const bool searches = rng.Chance(0.45);
  const bool batched = rng.Chance(0.4);
  w.Declare(
      std::format("#define INDEX {}\n#define KEY {}", w.index_type(), CType(numbers.element)));
  w.Helper("int before(KEY x, KEY y)", [&] {
    w.Line("return {};", rng.Pick(std::array{"x < y", "x < y", "x > y", "x * x < y * y",
                                             "(x < 0 ? -x : x) > (y < 0 ? -y : y)"}));
  });
  w.Helper("void sort(KEY *a, INDEX n)", [&] { sort.write(w); });

  const int longest = searches ? std::min(sort.longest, search.longest) : sort.longest;
  const int length = batched ? rng.Between(5, 25) : rng.Between(longest / 2, longest);
  std::vector<Loop> batch;
  if (batched) batch.push_back(w.Size("rows", "r", rng.Between(500, 1000) / length));
  const auto per_row = [&](const Loop& last) {
    return batched ? std::vector{batch[0], last} : std::vector{last};
  };
  const Loop i = w.Size("length", "i", length);
  const Loop q =
      searches ? w.Size("count", "q", batched ? rng.Between(3, 20) : rng.Between(100, 400)) : i;
  const Array in = w.Input("in", numbers.element, per_row(i), numbers.low, numbers.high);
  const Array out = w.Output("out", numbers.element, per_row(i), numbers.low, numbers.high);
  Array ranks;
  if (searches) {
    w.Helper("INDEX search(const KEY *a, INDEX n, KEY key)", [&] { search.write(w); });
    w.Input("keys", numbers.element, {q}, numbers.low, numbers.high);
    ranks = w.Output("ranks", service::ScalarType::kI32, per_row(q), 0, 1);
  }
  const bool copy_first = batched && rng.Chance(0.5);
  const auto copy = [&] { w.Line("{} = {};", out.At(), in.At()); };
  w.MaybeOutline("process", [&] {
    if (copy_first) w.For(per_row(i), copy);
    w.For(batch, [&] {
      if (!copy_first) w.For({i}, copy);
      w.Line("sort({}, {});", out.Row(), i.end);
      if (!searches) return;
      w.For({q}, [&] {
        w.Line("{} = (int32_t)search({}, {}, keys[q]);", ranks.At(), out.Row(), i.end);
      });
    });
  });
  return w.Finish(std::format("{}{}{}{}.", sort.name, batched ? " of each row" : "",
                              searches ? ", then " : "", searches ? search.name : ""));
}

}  // namespace passgym::kernels
