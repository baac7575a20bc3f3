from pathlib import Path

import pytest
from tracking import stored, track

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

HEADER = r"""
#include <emmintrin.h>
#include <string.h>

#define NEED(condition) __attribute__((diagnose_if(!(condition), "not allowed", "error")))
#define CONSTANT_IN(x, low, high) NEED(__builtin_constant_p(x)) NEED(x >= low && x <= high)
#ifndef __clang__
#undef NEED
#define NEED(condition)
#endif

static inline int plain(int a, int b) { return a * b; }
static inline int same(int a, int b) { return a * b; }
static inline void nothing(void) {}
static inline float row(int n, float a[][n], int (*pick)(int)) { return a[pick(n)][0]; }
static inline int (*chooser(int))(int);
static inline int (*chooser(int unused))(int) { return 0; }

static inline int ranged(int a, int n) CONSTANT_IN(n, 5, 8) { return a << n; }
static inline int first(int n, int a) CONSTANT_IN(n, 0, 0) { return a + n; }
static inline int both(int n, int a, int m) CONSTANT_IN(n, 0, 0) CONSTANT_IN(m, 3, 3) {
  return a * m + n;
}
static inline int never(int n) CONSTANT_IN(n, 1000, 1000) { return n; }

__m128i shuffled(__m128i a, int how);
#define shuffled(a, how) _mm_shuffle_epi32(a, how)

static inline __attribute__((always_inline)) int rotated(int a, char by) {
  __asm__("roll %1, %0" : "+r"(a) : "i"(by));
  return a;
}

#ifdef __clang__
static inline int only_clang(int a) { return a; }
#endif
"""


def wrap(header, text, *arguments):
    Path(header).write_text(text)
    track("record", "--label", "a", "--wrap", header, *arguments)


@pytest.mark.parametrize("header", ["my lib.h", "my lib.hpp"])
def test_constants_are_found_however_they_are_demanded(header):
    lines = HEADER.splitlines(keepends=True)
    text = "".join(line for line in lines if header.endswith(".h") or " row(" not in line)
    wrap(header, text, "--cc", "gcc", "--cc", "clang")
    rows = {
        (name.split("(")[0], cc): row for (name, cc), row in stored("function", "compiler").items()
    }
    constants = {name: row["constants"] for (name, _), row in rows.items() if row["constants"]}
    assert constants == {
        "ranged": "n=8",
        "first": "n=0",
        "both": "n=0, m=3",
        "shuffled": "how=1",
        "rotated": "by=1",
    }
    assert {key for key, row in rows.items() if row["reason"]} == {
        ("never", "clang"),
        ("only_clang", "gcc"),
    }
    assert "not allowed" in rows["never", "clang"]["reason"]
    assert not any(name.startswith(("_mm", "mem")) for name, _ in rows)
    for compiler in ["gcc", "clang"]:
        assert rows["shuffled", compiler]["opcodes"] == "pshufd retq"
        assert "imull" in rows["same", compiler]["opcodes"]
        assert rows["chooser", compiler]["opcodes"] == "xorl retq"


def test_the_users_constant_comes_first_and_is_the_same_for_all_targets():
    text = """
        static inline int shift(int a, int n) { return a << n; }
        #ifdef __x86_64__
        #define shift(a, n) ({ _Static_assert(n < 32, ""); a << n; })
        #endif
    """
    wrap(
        "lib.h", text, "--constant", "40", "--constant", "27", "--target=aarch64", "--target=x86_64"
    )
    assert [row["constants"] for row in stored("target").values()] == ["n=27"] * 2


def test_cxx_functions_are_wrapped_where_they_stand():
    text = """
        namespace geo { inline namespace v1 {
        struct Point {
          using Unit = int;
          Unit sum(const Unit& k) const { return x + k; }
          static Point origin() { return {}; }
          explicit operator bool() const { return x; }
          friend bool operator<(const Point& a, const Point& b) { return a.x < b.x; }
          void gone() = delete;
          Unit x;
         private:
          int hidden() { return 1; }
        };
        struct Unique { Unique(Unique&&); int x; };
        inline int take(Unique unique) { return unique.x; }
        inline auto twice(int a) { return 2L * a; }
        inline auto twice(double a) noexcept -> double { return 2 * a; }
        template <class T> T same(T t) { return t; }
        } }
    """
    wrap("geo.h", text, "--cc", "gcc", "--", "-std=c++17")
    rows = stored("function")
    assert "template" in rows.pop("geo::same")["reason"]
    assert {name for name, row in rows.items() if row["cycles"]} == set(rows)
    assert set(rows) == {
        "geo::Point::sum(const Unit &) const",
        "geo::Point::origin()",
        "geo::Point::operator bool() const",
        "geo::operator<(const Point &, const Point &)",
        "geo::take(Unique)",
        "geo::twice(int)",
        "geo::twice(double)",
    }


def test_a_pattern_reaches_included_headers_and_replaces_only_what_it_matches():
    wrap("lib.h", HEADER, "--match", "_mm_add_?s", "--match", "plain")
    wrap("lib.h", HEADER, "--match", "same")
    assert set(stored("function")) == {"_mm_add_ps", "_mm_add_ss", "plain", "same"}


def test_functions_that_need_another_processor_are_set_aside_together():
    one = 'static inline __attribute__((always_inline, target("avx2"))) void f{0}() {{}}\n'
    text = "".join(one.format(i) for i in range(400)) + "static inline void plain(void) {}\n"
    wrap("lib.h", text, "--cc", "gcc")
    reasons = [row["reason"] for row in stored("function").values()]
    assert reasons == ["it requires target feature 'avx2'"] * 400 + [None]
