"""CompilerGym's reward formulas, and `env.reward`."""

import copy
from collections.abc import Sequence
from typing import Any

from passgym._errors import InputError
from passgym.compat._observations import ObservationView, refuse_if_not_ported
from passgym.compat.spaces import Reward


class CostReward(Reward):
    """A cost's drop, over what `scale` names: nothing, the first cost, or a baseline's drop."""

    def __init__(self, cost: str, stem: str, scale: str) -> None:
        super().__init__(
            stem + scale if scale else cost,
            default_negates_returns=True,
            success_threshold=1 if scale.startswith("O") else None,
            deterministic=True,
        )
        self._cost, self._stem, self._scale = cost, stem, scale
        self.counts_instructions = stem == "IrInstructionCount"
        self._previous: float | None = None
        self._divisor = 1.0

    def reset(self, benchmark: Any, observation_view: Any) -> None:
        self._previous = None

    def update(
        self, actions: Sequence[int], observations: list[Any], observation_view: Any
    ) -> float:
        return self.move_to(float(observation_view[self._cost]), observation_view)

    def move_to(self, cost: float, observation_view: Any) -> float:
        if self._previous is None:
            self._previous = first = float(observation_view[self._stem + "O0"])
            if self._scale == "Norm":
                self._divisor = max(first, 1)
            elif self._scale:
                self._divisor = max(first - float(observation_view[self._stem + self._scale]), 1)
        previous, self._previous = self._previous, cost
        return (previous - cost) / self._divisor


class RewardView:
    """Reading a reward moves its previous cost, as in CompilerGym."""

    def __init__(self, observation: ObservationView) -> None:
        self._observation = observation
        self.previous_action: Sequence[int] = ()
        self.benchmark: Any = None  # Of the episode, if there is one.
        costs = {
            "IrInstructionCount": "IrInstructionCount",
            "ObjectTextSizeBytes": "ObjectTextSize",
        }
        built_in = [
            CostReward(cost, stem, scale)
            for cost, stem in costs.items()
            for scale in ("", "Norm", "O3", "Oz")
        ]
        self.spaces: dict[str, Reward] = {reward.name: reward for reward in built_in}

    def find(self, wanted: str | Reward) -> Reward:
        name = wanted.name if isinstance(wanted, Reward) else wanted
        if name not in self.spaces:
            refuse_if_not_ported(name)
            raise InputError(f"unknown reward space {name!r}; use {', '.join(self.spaces)}")
        return self.spaces[name]

    def __getitem__(self, name: str) -> Any:
        space = self.spaces.get(name) or self.find(name)
        seen = [self._observation[each] for each in space.observation_spaces]
        return space.update(self.previous_action, seen, self._observation)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("spaces", ()):
            raise AttributeError(name)
        return lambda: self[name]

    def add_space(self, space: Reward) -> None:
        self.spaces[space.name] = space
        if self.benchmark is not None:
            space.reset(benchmark=self.benchmark, observation_view=self._observation)

    def reset(self, benchmark: Any) -> None:
        self.benchmark, self.previous_action = benchmark, ()
        for space in self.spaces.values():
            space.reset(benchmark=benchmark, observation_view=self._observation)

    def copy_for(self, observation: ObservationView) -> "RewardView":
        twin = copy.copy(self)
        twin._observation, twin.spaces = observation, copy.deepcopy(self.spaces)
        return twin
