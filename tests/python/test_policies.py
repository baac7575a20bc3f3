import dataclasses
import math
import sys

import gymnasium as gym
import pytest
import torch
from helpers import DATA, output, report
from torch import nn

import passgym

SOURCE = DATA / "inventory.c"


def perceptron(env, *middle):
    torch.manual_seed(0)
    inputs, outputs = env.observation_space.shape[0], int(env.action_space.n)
    return nn.Sequential(nn.Linear(inputs, 16), *middle, nn.Linear(16, outputs, bias=False))


def test_suggest_gives_what_the_command_does_and_needs_no_torch():
    result = dataclasses.asdict(passgym.suggest(SOURCE, tries=3, flags="-fPIC"))
    assert result.items() <= report("suggest", SOURCE, "--tries=3", "--", "-fPIC").items()
    assert math.isnan(passgym.suggest(SOURCE, tries=0).cost)
    script = f"import sys, passgym; passgym.suggest('{SOURCE}'); print('torch' in sys.modules)"
    assert output(sys.executable, "-c", script) == "False\n"


def test_tune_takes_a_policy():
    assert passgym.tune(SOURCE, budget=2).policy == "size"
    assert passgym.tune(SOURCE, budget=2, policy="none").policy is None
    with pytest.raises(passgym.InputError, match="not a passgym policy"):
        passgym.tune(SOURCE, policy=SOURCE)


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"observation": "autophase", "start": "baseline"},
        {"actions": {"clean": "sroa,instsimplify", "join": "gvn", "all": "baseline"}},
    ],
)
def test_an_exported_network_plays_the_same_episode_from_the_command_line(rules, tmp_path):
    env = gym.make("passgym/InstCount-v0", horizon=12, **rules)
    tanh = nn.Tanh()
    model = perceptron(
        env, tanh, nn.Dropout(), nn.Linear(16, 16), tanh, nn.Linear(16, 16), nn.ReLU()
    )
    passgym.export_policy(model, env, tmp_path / "my.policy")
    assert model.training

    observation, _ = env.reset(options={"program": SOURCE})
    for _ in range(12):
        scores = model.eval()(torch.from_numpy(observation).float())
        scores[~torch.from_numpy(env.unwrapped.action_masks())] = -math.inf
        observation, *_ = env.step(int(scores.argmax()))
    env.unwrapped.write(tmp_path / "python.o")
    top = report("suggest", SOURCE, "--policy", tmp_path / "my.policy", "--tries=0")
    assert top["objective"] == "instcount"
    report("apply", SOURCE, "--passes", top["passes"], "-o", tmp_path / "native.o")
    assert (tmp_path / "native.o").read_bytes() == (tmp_path / "python.o").read_bytes()


def test_a_vector_environment_gives_its_rules_too(tmp_path):
    env = gym.make("passgym/Size-v0")
    passgym.export_policy(perceptron(env), env, tmp_path / "one")
    passgym.export_policy(perceptron(env), gym.make_vec("passgym/Size-v0", 2), tmp_path / "many")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "many").read_bytes()


def test_a_model_that_would_act_otherwise_is_refused(tmp_path):
    class Functional(nn.Sequential):
        def forward(self, x):
            return self[1](torch.relu(self[0](x)))

    env = gym.make("passgym/Size-v0")
    for model, message in [
        (perceptron(env, nn.GELU()), "GELU cannot be exported"),
        (Functional(*perceptron(env)), "does more than call its layers"),
        (nn.Linear(3, 83), "does not take observations of 142"),
        (nn.Linear(142, 5), "must take 142 and give 83"),
        (len, "torch.nn.Module"),
    ]:
        with pytest.raises(passgym.InputError, match=message):
            passgym.export_policy(model, env, tmp_path / "my.policy")
    with pytest.raises(passgym.InputError, match="vector of numbers"):
        passgym.export_policy(nn.Linear(1, 1), passgym.PassEnv(observation="ir"), tmp_path / "a")
    assert list(tmp_path.iterdir()) == []
