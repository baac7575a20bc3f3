"""An observation and a reward of your own. ../own_strategy.py has a strategy."""

from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np

import passgym


class BagOfWords(gym.ObservationWrapper[Any, Any, Any]):
    """The share of each word among the module's tokens."""

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        super().__init__(env)
        self.observation_space = gym.spaces.Box(0, 1, (len(passgym.VOCABULARY),))

    def observation(self, observation: Any) -> Any:
        counts = np.bincount(observation, minlength=len(passgym.VOCABULARY))
        return (counts / counts.sum()).astype(np.float32)


class FewerLoads(gym.Wrapper[Any, Any, Any, Any]):
    """Pays for each load that a step removes."""

    def loads(self) -> int:
        compiler = self.unwrapped
        assert isinstance(compiler, passgym.PassEnv)
        return int(compiler.observe("instcount")[compiler.labels("instcount").index("Load")])

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        before = self.loads()
        observation, _, terminated, truncated, info = self.env.step(action)
        return observation, before - self.loads(), terminated, truncated, info


# With reward="final", the built-in reward costs nothing on the way.
inner = gym.make("passgym/InstCount-v0", observation="tokens", reward="final", render_mode="ansi")
env = FewerLoads(BagOfWords(inner))
env.reset(seed=0)
observation, reward, *_ = env.step(env.get_wrapper_attr("action_names").index("sroa"))
print(env.render())
print(
    f"sroa removed {reward} loads; the commonest word is {passgym.VOCABULARY[observation.argmax()]}"
)
