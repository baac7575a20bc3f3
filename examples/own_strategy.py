"""A strategy of your own, compared with two built-in ones. Writes own_strategy.html."""

import numpy as np

import passgym


def cross_entropy(evaluator: passgym.Evaluator, rng: np.random.Generator) -> None:
    """Inserts actions into the best pipeline, and learns which ones tend to help."""
    weights = np.ones(len(evaluator.action_names))
    while not evaluator.exhausted:
        best, to_beat = evaluator.best, evaluator.best_cost
        draws = rng.choice(len(weights), size=(4, 5), p=weights / weights.sum())
        places = rng.integers(len(best) + 1, size=len(draws))
        candidates = [[*best[:at], *new, *best[at:]] for at, new in zip(places, draws, strict=True)]
        for new, cost in zip(draws, evaluator.evaluate_all(candidates), strict=True):
            if cost != to_beat:
                weights[new] *= 2 if cost < to_beat else 0.8


result = passgym.benchmark(
    "kernels-v0/validation",
    [cross_entropy, "hill-climbing", "random"],
    limit=3,
    budget=20,
    seeds=1,
    jobs=2,
    output="own_strategy.html",
)
print(result)
