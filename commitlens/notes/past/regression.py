"""Logistic regression on features that an example has or lacks."""

import math
import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

_ROUNDS = 15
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

    def __init__(self, examples: Sequence[Example], strength: float = 1) -> None:
        weights: dict[str, float] = defaultdict(float)
        strength *= min(1, len(examples) / _ENOUGH)
        duals, order = [0.0] * len(examples), list(range(len(examples)))
        shuffle = random.Random(0).shuffle
        for _ in range(_ROUNDS):
            shuffle(order)
            for at in order:
                features, prior, label, weight = examples[at]
                cost, score = strength * weight, prior + sum(map(weights.__getitem__, features))
                step = (cost * (label - _sigmoid(score)) - duals[at]) / (
                    1 + cost * len(features) / 4
                )
                if abs(step) > 1e-4:
                    duals[at] += step
                    for feature in features:
                        weights[feature] += step
        self._weights = weights

    def probability(self, features: Collection[str], prior: float) -> float:
        return _sigmoid(prior + sum(self._weights.get(feature, 0) for feature in features))
