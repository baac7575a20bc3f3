import re
import sys

import numpy as np
import pytest
from helpers import DATA, ROOT, output, report, run

import passgym

pytestmark = pytest.mark.usefixtures("in_a_new_directory")

# Each with its arguments and a line that it prints. test_ray.py runs rllib_ppo.
EXAMPLES = {
    "sb3_ppo": (["--steps", "256"], r"mean return: -?\d"),
    "maskable_ppo": (["--steps", "960", "--episodes", "4"], r"over -Oz: \d.* trained, \d"),
    "plan_ppo": (
        [
            "--minutes=0",
            "--rounds=1",
            "--limit=2",
            "--train=kernels-v0/train",
            "--validation=kernels-v0/validation",
        ],
        r"1024 steps: -?\d",
    ),
    "greedy_plan": ([DATA / "clamp.c"], r"all +1 +[1-9]"),
    "greedy_inline": ([ROOT / "examples/tokenizer.c"], r"all +1 +\d"),
    "language_model": (
        [
            ROOT / "examples/tokenizer.c",
            "--",
            "sh",
            "-c",
            """cat >prompt; echo '{"module": ["no-minsize"]}'""",
        ],
        r"[1-9]\.\d% smaller",
    ),
    "torch_trainer": (["--rounds", "2"], "wrote mine.policy"),
    "custom": ([], r"alloca[\s\S]*sroa removed [1-9]"),
    "graph_network": (["--programs", "3", "--epochs", "2"], "epoch 1: loss"),
    "compilergym_script": ([], r"of -Oz's gain with opt -\w"),
}


def test_every_example_is_run():
    assert {path.stem for path in (ROOT / "examples/rl").glob("*.py")} == {*EXAMPLES, "rllib_ppo"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_runs(name):
    arguments, line = EXAMPLES[name]
    assert re.search(line, output(sys.executable, ROOT / f"examples/rl/{name}.py", *arguments))
    if name == "torch_trainer":
        found = report("suggest", DATA / "clamp.c", "--policy", "mine.policy", "--tries", "2")
        assert (found["objective"], found["evaluations"] > 0) == ("instcount", True)


def test_the_vec_env_steps_as_stable_baselines_own_does():
    from stable_baselines3.common.vec_env import DummyVecEnv

    from passgym.sb3 import make_vec_env

    ours = make_vec_env("passgym/InstCount-v0", 3, seed=5, horizon=2)
    theirs = DummyVecEnv([lambda: passgym.PassEnv(objective="instcount", horizon=2)] * 3)
    theirs.seed(5)
    assert np.array_equal(ours.reset(), theirs.reset())
    for actions in np.random.default_rng(0).integers(ours.action_space.n, size=(4, 3)):
        (*got, infos), (*wanted, their_infos) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, got, wanted))
        assert np.array_equal(ours.env_method("action_masks"), theirs.env_method("action_masks"))
        for key in ["cost", "changed", "terminal_observation"]:
            assert np.array_equal(infos[2].get(key), their_infos[2].get(key))
    assert (infos[0]["episode"]["l"], infos[0]["TimeLimit.truncated"]) == (2, False)


def test_stable_baselines_learns_on_inline_v0():
    from stable_baselines3 import PPO

    from passgym.sb3 import make_vec_env

    program = ROOT / "examples/tokenizer.c"
    env = make_vec_env("passgym/Inline-v0", 2, 0, dataset=program, observation="mlgo_norm")
    model = PPO("MlpPolicy", env, n_steps=64, seed=0).learn(128)
    assert any(episode["r"] != 0 for episode in model.ep_info_buffer)
    options = {"env": "passgym/Inline-v0", "observation": "mlgo_norm"}
    assert passgym.evaluate(model, program, **options).programs == 1


def test_stable_baselines_options_reach_each_environment(tmp_path):
    from passgym.sb3 import make_vec_env

    source = tmp_path / "f.c"
    source.write_text("int NAME(void) { return 1; }")
    env = make_vec_env("passgym/InstCount-v0", 3)
    names = ["one", "two", "one"]
    env.set_options([{"program": source, "flags": [f"-DNAME={name}"]} for name in names])
    env.reset()
    assert all(
        f"@{name}(" in ir for name, ir in zip(names, env.env_method("observe", "ir"), strict=True)
    )


@pytest.mark.parametrize(
    ("module", "use", "command"),
    [
        ("stable_baselines3", "import passgym.sb3", "pip install stable-baselines3"),
        ("networkx", "passgym.to_networkx({})", "pip install networkx"),
        ("torch", "passgym.export_policy(0, 0, 0)", "pip install torch"),
        ("ray", "passgym.benchmark('kernels-v0', ray=True)", "pip install ray"),
    ],
)
def test_a_missing_package_is_named_with_its_command(module, use, command):
    script = f"import sys; sys.modules['{module}'] = None; import passgym, passgym.compat; {use}"
    assert command in run(sys.executable, "-c", script).stderr.splitlines()[-1]
