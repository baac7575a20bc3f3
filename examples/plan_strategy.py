"""A strategy over plans. Run it as `./run python examples/plan_strategy.py [DATASET BUDGET]`."""

import copy
import sys

import numpy as np

import passgym


def flip(plan: passgym.Plan, function: str, choice: str) -> None:
    """Makes the choice at the function, or takes it back."""
    word = "not:" + choice if choice in plan["module"] else choice
    made = plan["sites"].get(function, [])
    plan["sites"][function] = [w for w in made if w != word] if word in made else [*made, word]


def by_function(evaluator: passgym.Evaluator, rng: np.random.Generator) -> None:
    """Tries a few choices on every function at once, and keeps them where the function shrinks."""
    plans: list[passgym.Plan] = [
        evaluator.usual_plan | {"opening": opening} for opening in evaluator.openings
    ]
    tried = zip(plans, evaluator.evaluate_plans(plans), strict=True)
    plan, known = min(tried, key=lambda pair: pair[1].cost)
    functions = [name for name in known.functions if name in evaluator.sites]
    if not functions:
        return
    # Inlining moves bytes from one function to another, which this simple search would misread.
    choices = [c for c in evaluator.sites[functions[0]] if not c.startswith("inline=")]
    weights = np.array([3.0 if c.startswith(("without-", "skip-")) else 1.0 for c in choices])
    while not evaluator.exhausted:
        best, costs = copy.deepcopy(plan), dict(known.functions)
        for _ in range(6):
            trial = copy.deepcopy(plan)
            drawn = {f: rng.choice(len(choices), 4, p=weights / weights.sum()) for f in functions}
            for function, indices in drawn.items():
                for index in indices:
                    flip(trial, function, choices[index])
            for function, cost in evaluator.evaluate_plan(trial).functions.items():
                if function in drawn and cost < costs.get(function, 0):
                    costs[function], best["sites"][function] = cost, trial["sites"][function]
                    weights[drawn[function]] += 0.5
        merged = evaluator.evaluate_plan(best)
        if merged.cost <= known.cost:
            plan, known = best, merged


dataset, budget = sys.argv[1:] or ("examples/tokenizer.c", "30")
strategies: list[str | passgym.Strategy] = [by_function, "per-function"]
print(passgym.benchmark(dataset, strategies, budget=int(budget), seeds=1, jobs=2))
