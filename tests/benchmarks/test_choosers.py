import sys

from helpers import ROOT, output, run

CHOOSERS = [sys.executable, ROOT / "benchmarks/choosers.py"]


def saved(path, speedups):
    rows = [f"{kernel:16} 99.00 {speedup:9.2f} 0 1.0 140 baseline" for kernel, speedup in speedups]
    path.write_text("\n".join(["reported confirmed", *rows]), "utf-8-sig", newline="\r\n")
    return path


def test_shares_and_leads_come_from_the_confirmed_speedups(tmp_path):
    policy = saved(tmp_path / "policy", [("matmul/9", 4), ("parser/9", 1)])
    search = saved(tmp_path / "search", [("parser/9", 4), ("matmul/9", 4)])
    assert output(*CHOOSERS, policy, search).splitlines() == [
        "policy: 2.00x, share 50%, 1.00x on 1 of test-only families",
        "search: 4.00x, share 100%, the policy's over it 0.25 to 1.00, "
        "4.00x on 1 of test-only families",
        "",
        "search by family:",
        "parser       4.00x",
        "matmul       4.00x",
    ]


def test_runs_on_other_kernels_are_refused(tmp_path):
    files = [saved(tmp_path / name, [(f"{name}/9", 2)]) for name in ("matmul", "parser")]
    result = run(*CHOOSERS, *files)
    assert (result.returncode, "the same kernels" in result.stderr) == (2, True)


def test_a_test_only_family_stays_out_of_the_training_split():
    options = ["--split=train", "--family=parser", "--count=1", "--budget=1"]
    result = run(sys.executable, ROOT / "benchmarks/kernels.py", "tune", *options)
    assert (result.returncode, result.stderr) == (1, "the train split has no family parser\n")
