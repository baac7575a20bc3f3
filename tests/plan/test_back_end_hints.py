"""Choices that only lead the back end another way."""

import re
from pathlib import Path

import pytest
from helpers import DATA, output

import passgym

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

HINTS = [f"likely={kind}" for kind in ["loop", "first", "second", "next", "join", "short"]]
HINTS += ["blocks=reversed", "blocks=sorted", "copy-casts", "copy-addresses"]
MODULE = """
target triple = "x86_64-unknown-linux-gnu"
declare void @use(ptr, i64)
declare ptr @again(ptr)
define ptr @f(ptr %p, i32 %n, i1 %a, i1 %b) {
entry:
  %wide = zext i32 %n to i64
  %field = getelementptr i8, ptr %p, i64 8
  %last = getelementptr i8, ptr %p, i64 16
  br i1 %a, label %middle, label %leave, !prof !0
leave:
  %r = tail call ptr @again(ptr %field)
  ret ptr %r
middle:
  %chosen = select i1 %b, ptr %p, ptr null
  call void @use(ptr %chosen, i64 %wide)
  br i1 %b, label %leave, label %other
other:
  ret ptr %last
}
!0 = !{!"branch_weights", i32 7, i32 3}
"""


def ir_with(choice):
    Path("a.ll").write_text(MODULE)
    plan = {"opening": ["globaldce"], "sites": {"f": choice}}
    passgym.apply("a.ll", plan=plan, output="out.ll")
    return Path("out.ll").read_text()


def blocks_with(choice):
    """By the names that they had, which a result does not keep."""
    body = ir_with(choice).partition("define ")[2].partition("\n}")[0]
    marks = {"@again": "leave", "select": "middle", "br i1": "entry", "ret": "other"}
    return {
        next(name for mark, name in marks.items() if mark in block): block
        for block in body.split("\n\n")
    }


def test_only_a_branch_without_weights_gets_some():
    text = ir_with("likely=second")
    assert sorted(re.findall(r'"branch_weights", (.*)}', text)) == ["i32 1, i32 5", "i32 7, i32 3"]
    assert not re.search(r"select.*!prof", text)


def test_blocks_are_reordered_behind_the_entry():
    assert list(blocks_with("blocks=reversed")) == ["entry", "other", "middle", "leave"]
    assert list(blocks_with("blocks=sorted"))[:2] == ["entry", "middle"]


def test_a_cheap_value_moves_to_its_users_but_not_to_a_return():
    blocks = blocks_with("copy-casts copy-addresses")
    assert [name for name in blocks if "zext" in blocks[name]] == ["middle"]
    assert [name for name in blocks if "getelementptr" in blocks[name]] == ["entry", "leave"]
    assert "i64 8" not in blocks["entry"]


@pytest.mark.parametrize("hint", HINTS)
def test_a_hint_gives_the_same_code_with_debug_information(hint):
    def code(*flags):
        passgym.apply(DATA / "inventory.c", plan={"module": [hint]}, flags=flags, output="a.o")
        output("llvm-objcopy", "-Obinary", "-j.text", "a.o", "text")
        return Path("text").read_bytes()

    assert code() == code("-g") != b""


@pytest.mark.parametrize("hint", HINTS[:6])
def test_early_weights_leave_a_select(hint):
    Path("a.c").write_text("""unsigned pick(unsigned s, unsigned a) {
      if (s > 7) a = a << 24 | (a >> 8 & 255) << 16 | (a >> 16 & 255) << 8 | a >> 24;
      return a; }""")
    passgym.apply("a.c", plan={"module": [hint + "@start"]}, output="a.s")
    assert "cmov" in Path("a.s").read_text()


def test_a_copied_value_stays_visible_to_a_debugger():
    Path("a.c").write_text("""void use(long, int*); int ask(void);
      void f(int n, int* s) { long w = n; int* q = s + 2;
        if (ask()) use(w, q); ask(); if (ask()) use(w, q); }""")
    plan = {"module": ["copy-casts", "copy-addresses"]}
    passgym.apply("a.c", plan=plan, flags=["-g"], output="a.ll")
    text = Path("a.ll").read_text()
    assert (text.count(" sext "), "poison" in text) == (2, False)
