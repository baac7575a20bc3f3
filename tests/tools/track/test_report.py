import html
import json
import re
import statistics
from pathlib import Path

import pytest
from helpers import output
from tracking import record, stored, track, track_json

SOURCE = """
template <int N> struct Tag { unsigned x; };
unsigned operator<(Tag<1> a, Tag<2> b) { return a.x / 8; }
int add(int a, int b) { return a + b; }
int negate(int a) { return -a; }
int mask(int a) { return a & 7; }
long slow_on_arm(long a) {
#ifdef __aarch64__
  for (int i = 0; i < 8; i++) __asm__ volatile("sdiv %0, %0, %0" : "+r"(a));
#endif
  return a;
}
long slow_with_gcc(long a) {
#ifndef __clang__
  __asm__ volatile("divq %0" : "+r"(a) : : "rax", "rdx");
#endif
  return a;
}
"""
OPERATOR = "operator<(Tag<1>, Tag<2>)"
LABEL = "</script><img src=x onerror=\"document.title='hacked'\">"


@pytest.fixture(autouse=True)
def history(in_a_new_directory):
    matrix = ["--cc", "gcc", "--cc", "clang", "--target", "x86_64", "--target", "aarch64"]
    matrix += ["--cpu", "skylake"]
    record("first", SOURCE, *matrix, name="a&b.cpp")
    record(LABEL, SOURCE.replace("/ 8", "/ b.x") + "int bad() { no; }", *matrix, name="a&b.cpp")


def test_each_section_finds_what_was_planted():
    report = track_json("report")
    assert report["label"] == LABEL
    assert {row["function"] for row in report["regressions"]} == {OPERATOR}
    assert {row["function"] for row in report["failures"]} == {"bad()"}
    worst = report["compilers"][0]
    assert (worst["function"], worst["build"]) == ("slow_with_gcc(long)", "gcc on x86_64")
    unusual = report["architectures"][0]
    assert (unusual["function"], unusual["build"]) == ("slow_on_arm(long)", "clang on aarch64")

    rows = stored("label", "compiler", "target", "function")
    names = [key[3] for key in rows if key[:3] == ("first", "clang", "x86_64")]

    def cycles(label, target):
        return [rows[label, "clang", target, name]["cycles"] for name in names]

    def ratios(over, under):
        return [a / b for a, b in zip(over, under, strict=True)]

    typical = statistics.median(ratios(cycles(LABEL, "aarch64"), cycles(LABEL, "x86_64")))
    assert unusual["typical"] == pytest.approx(typical, rel=0.01)
    level = statistics.geometric_mean(ratios(cycles(LABEL, "x86_64"), cycles("first", "x86_64")))
    levels = [row["level"] for row in report["history"] if row["build"] == "clang on x86_64"]
    assert levels == pytest.approx([100, 100 * level])
    most = max(row["cycles"] or 0 for row in rows.values())
    assert report["expensive"][0]["cycles"] == most


def test_text_shows_chosen_functions_side_by_side():
    shown = track("report", "--match", "operator<", "--assembly", "--metric", "bytes").stdout
    assert "slow_on_arm" not in shown
    assert re.search(r"divl .* divl ", shown)
    assert "clang on x86_64 at first" in shown
    assert "shrl" in shown
    assert track_json("report", "--label", "first")["regressions"] == []
    assert len(track_json("report", "--top", "2")["expensive"]) == 2
    for arguments in [["--match", "absent"], ["--metric", "seconds"], ["-o", "report.pdf"]]:
        track("report", *arguments, status=2)


VISIT = """<script>
const table = document.querySelector("#expensive table");
const column = (name) => [...table.tHead.rows[0].cells].find((cell) => cell.textContent == name);
const read = (name) =>
  [...table.tBodies[0].rows].map((row) => row.cells[column(name).cellIndex].textContent);
const seen = {title: document.title, names: read("function")};
for (const order of ["rising", "falling"]) {
  column("bytes").querySelector("button").click();
  seen[order] = read("bytes").map(Number);
}
const link = [...table.querySelectorAll("a")].find((a) => a.textContent.startsWith("operator"));
const code = document.getElementById(link.hash.slice(1));
seen.folded = !code.checkVisibility();
link.click();
seen.shown = code.checkVisibility();
seen.columns = [...code.children].map((column) => column.getBoundingClientRect().toJSON());
seen.code = code.innerText;
seen.plots = [...document.querySelectorAll("svg")].map((plot) => plot.getBBox().width);
seen.dots = [...document.querySelectorAll("circle title")].map((title) => title.textContent);
seen.fetching = document.querySelectorAll("[src], link, img").length;
document.body.textContent = JSON.stringify(seen);
</script>"""


def test_the_page_works_in_a_browser(tmp_path):
    track("report", "-o", "Report.HTML")
    Path("visit.html").write_text(Path("Report.HTML").read_text() + VISIT)
    page = output(
        *["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"],
        *["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"],
        f"--user-data-dir={tmp_path / 'profile'}",
        Path("visit.html").absolute().as_uri(),
    )
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", page, re.S)[1]))
    assert LABEL in seen["title"]
    assert seen["fetching"] == 0
    assert OPERATOR in seen["names"]
    assert OPERATOR in seen["dots"]
    assert seen["rising"] == sorted(seen["rising"]) == seen["falling"][::-1]
    assert seen["rising"][0] < 10 < seen["rising"][-1]
    assert seen["folded"]
    assert seen["shown"]
    assert len({column["top"] for column in seen["columns"]}) == 1 < len(seen["columns"])
    assert "divl" in seen["code"]
    assert "shrl" in seen["code"]
    assert len(seen["plots"]) >= 3
    assert min(seen["plots"]) > 300
