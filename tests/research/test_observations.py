"""The graph, the tokens, `render` and traces."""

import json
import pickle
from collections import Counter
from pathlib import Path

import gymnasium as gym
import networkx
import numpy as np
import pytest
from helpers import DATA, ROOT, output, report, run

import passgym

pytestmark = [
    pytest.mark.usefixtures("in_a_new_directory"),
    pytest.mark.filterwarnings("ignore::passgym.InputWarning"),
]

MODULE = """
declare i32 @outside(i32)
define internal i32 @helper(i32 %x) {
  %y = call i32 @outside(i32 %x)
  ret i32 %y
}
define i32 @top(i32 %a) {
entry:
  %small = icmp slt i32 %a, 7
  br i1 %small, label %then, label %done
then:
  %b = call i32 @helper(i32 7)
  br label %done
done:
  %r = phi i32 [ %a, %entry ], [ %b, %then ]
  ret i32 %r
}
"""


def on(text, name="module.ll", **options):
    Path(name).write_text(text)
    env = passgym.PassEnv(objective="instcount", dataset=name, **options)
    env.reset()
    return env


def test_the_graph_has_programls_nodes_and_edges():
    view = passgym.to_networkx(on(MODULE).observe("graph"))
    assert isinstance(view, networkx.MultiDiGraph)

    def name(node):
        facts = view.nodes[node]
        return f"{['', '%', '#'][facts['type']]}{facts['text']}{facts['function']}"

    def edges(flow):
        found = view.edges(data=True)
        return Counter(
            f"{name(a)}>{name(b)}:{e['position']}" for a, b, e in found if e["flow"] == flow
        )

    control = "call0>ret0:0 icmp1>br1:0 br1>call1:0 br1>phi1:1 call1>br1:0 br1>phi1:0 phi1>ret1:0"
    assert edges(0) == Counter(control.split())
    data = """%i320>call0:0 call0>%i320:0 %i320>ret0:0 %i321>icmp1:0 #i32-1>icmp1:1 icmp1>%i11:0
        %i11>br1:0 #i32-1>call1:0 call1>%i321:0 %i321>phi1:0 %i321>phi1:1 phi1>%i321:0
        %i321>ret1:0"""
    assert edges(1) == Counter(data.split())
    calls = """call0><declared>-1:0 <declared>-1>call0:0 call1>call0:0 ret0>call1:0
        <external>-1>icmp1:0 ret1><external>-1:0"""
    assert edges(2) == Counter(calls.split())
    assert sum(facts["type"] == 2 for _, facts in view.nodes(data=True)) == 1


def test_tokens_spell_the_module():
    words = " ".join(passgym.VOCABULARY[token] for token in on(MODULE).observe("tokens"))
    assert words == (
        "<function> i32 i32 <block> call i32 arg0 @declared ret %-1 <end> "
        "<function> i32 i32 <block> icmp slt i1 arg0 const.small br %-1 label.ahead label.ahead "
        "<block> call i32 const.small @defined br label.ahead "
        "<block> phi i32 arg0 %-2 ret %-1 <end>"
    )


def test_the_words_keep_their_numbers():
    known = (DATA / "vocabulary-1.txt").read_text().split()
    assert list(passgym.VOCABULARY[: len(known)]) == known
    assert len(set(passgym.VOCABULARY)) == len(passgym.VOCABULARY)


@pytest.mark.parametrize("source", ["inventory.c", "shapes.cpp"])
def test_both_agree_with_the_counts_whatever_the_passes_and_debug_info(source):
    envs = [
        passgym.PassEnv(objective="instcount", dataset=DATA / source, flags=f) for f in ("", "-g")
    ]
    for env in envs:
        env.reset()
    for actions in [[], [envs[0].action_names.index("baseline")]]:
        for env in envs:
            env.multistep(actions)
        graph, tokens = envs[0].observe("graph"), envs[0].observe("tokens")
        assert np.array_equal(tokens, envs[1].observe("tokens"))
        assert np.array_equal(graph["edge_index"], envs[1].observe("graph")["edge_index"])
        kind, token, function, block = graph["x"].T
        instructions, blocks, _ = envs[0].observe("instcount")[:3]
        assert ((kind == 0) & (function >= 0)).sum() == instructions
        assert block.max() + 1 == blocks == (tokens == passgym.VOCABULARY.index("<block>")).sum()
        assert passgym.VOCABULARY.index("<unknown>") not in [*tokens, *token]
        assert graph["edge_index"].max() == len(kind) - 1


def test_a_vector_gives_a_graph_and_a_diff_for_each():
    envs = gym.make_vec("passgym/InstCount-v0", 2, observation="graph", render_mode="ansi")
    envs.reset(seed=0)
    graphs = envs.step([envs.action_names.index("sroa")] * 2)[0]
    assert graphs in envs.observation_space
    assert np.array_equal(graphs[1]["x"], envs.call("observe", "graph")[1]["x"])
    assert ["alloca" in diff for diff in envs.render()] == [True, True]


def test_render_shows_what_the_last_step_changed_and_no_renumbering(capsys):
    lines = [f"  %v{i + 1} = mul i32 %v{i}, %b" for i in range(30)]
    text = "\n".join(
        ["define i32 @f(i32 %a, i32 %b) {", "%v0 = add i32 %a, 0", *lines, "ret i32 %v30 }"]
    )
    env = on(text, actions=["instsimplify", "dce"], render_mode="ansi")
    assert env.render() == ""
    env.multistep([0, 1])
    changed = [line for line in env.render().splitlines() if line.startswith(("- ", "+ "))]
    assert changed == [
        "-  %old3 = add i32 %0, 0",
        "-  %3 = mul i32 %old3, %1",
        "+  %3 = mul i32 %0, %1",
    ]
    env.step(1)
    assert env.render() == ""
    on(text, actions=["instsimplify"], render_mode="human").step(0)
    assert changed[0] in capsys.readouterr().out


def test_a_pickle_of_version_2_keeps_its_space():
    env = pickle.loads((DATA / "env-2.pickle").read_bytes())
    assert env.reset(seed=0)[0] in env.observation_space


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_a_trace_has_each_candidate_at_its_true_cost_and_leaves_the_search_alone():
    program = str(ROOT / "examples/tokenizer.c")
    traced = report("tune", program, "--budget", "14", "--trace", "my trace.jsonl")
    assert traced == report("tune", program, "--budget", "14")
    lines = lines_of("my trace.jsonl")
    assert [line["evaluation"] for line in lines] == list(range(1, traced["evaluations"] + 1))
    assert min(line["cost"] for line in lines) == traced["cost"]
    for line in lines[::4]:
        assert report("apply", line["program"], "--passes", line["passes"])["cost"] == line["cost"]
    assert "must end in .jsonl" in run("passgym", "tune", program, "--trace", program).stderr


def test_a_benchmark_traces_all_its_runs_even_if_they_are_stored():
    command = ["passgym", "bench", "strategies", DATA / "clamp.c", "--strategies", "random,greedy"]
    output(*command, "--budget", "4", "--seeds", "2")
    output(*command, "--budget", "4", "--seeds", "2", "--trace", "all.jsonl")
    lines = lines_of("all.jsonl")
    assert len({(line["strategy"], line["seed"]) for line in lines}) == 4
    passgym.tune(DATA / "clamp.c", strategy="random", budget=4, seed=1, trace="one.jsonl")
    assert lines_of("one.jsonl") == [
        e for e in lines if (e["strategy"], e["seed"]) == ("random", 1)
    ]
    assert "baseline-early" in {name for line in lines for name in line["actions"]}
