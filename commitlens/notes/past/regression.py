"""Logistic regression on features that an example has or lacks."""

import math
import random
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

_ROUNDS = 10
#: With fewer examples than this, each counts for less, so that the prior decides more.
_ENOUGH = 100


class Example(NamedTuple):
    features: Collection[str]
    #: The log-odds that general evidence gives it. The weights learn what to add.
    prior: float
    label: bool
    weight: float = 1


def _sigmoid(score: float) -> float:
    return (1 + math.tanh(score / 2)) / 2


class Regression:
    """Weights with an L2 penalty, fitted by dual coordinate ascent in a fixed order."""

    def __init__(
        self, examples: Sequence[Example], strength: Callable[[str], float], rounds: int = _ROUNDS
    ) -> None:
        """Fit `examples`. `strength` gives the inverse of each feature's penalty."""
        features = {feature for example in examples for feature in example.features}
        share = min(1, len(examples) / _ENOUGH)
        steps = {feature: share * strength(feature) for feature in features}
        norms = [sum(map(steps.__getitem__, example.features)) for example in examples]
        weights = dict.fromkeys(features, 0.0)
        duals, order = [0.0] * len(examples), list(range(len(examples)))
        shuffle = random.Random(0).shuffle
        for _ in range(rounds):
            shuffle(order)
            for at in order:
                own, prior, label, weight = examples[at]
                error = label - _sigmoid(prior + sum(map(weights.__getitem__, own)))
                step = (weight * error - duals[at]) / (1 + weight * norms[at] / 4)
                if abs(step) > 1e-4:
                    duals[at] += step
                    for feature in own:
                        weights[feature] += step * steps[feature]
        self.weights = weights

    def probability(self, features: Collection[str], prior: float) -> float:
        return _sigmoid(prior + sum(self.weights.get(feature, 0) for feature in features))
