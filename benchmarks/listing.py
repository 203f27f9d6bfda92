"""Fit the weights that brief notes start from, before they learn from a project's own changelog.

    python -m benchmarks.listing CLONE:CHANGELOG...

The examples are each project's past changes, as brief notes find them. Only features that mean the
same in every project are used. Each project has an intercept, and counts as at most 300 changes.
"""

import sys

from commitlens.notes.past.features import ANY
from commitlens.notes.past.learn import Habits
from commitlens.notes.past.regression import Example, Regression
from commitlens.notes.spans import Spans
from commitlens.project.project import Project

_SHARED = (ANY, "kind ", "bot True", "closes True", "role ", "only ")


def examples_of(clone: str, file: str) -> list[Example]:
    with Project(repo=clone, mail=[]) as project:
        spans = Spans(project, project.clone("learning"), "HEAD", None)
        span = spans.latest()
        past = Habits(project, span, spans.release_before(span), file).past
    changes = [change for change in past.changes if not change.has_note]
    return [
        Example(
            [f"project {clone}", *(f for f in change.features if f.startswith(_SHARED))],
            0, change.is_listed, min(1, 300 / len(changes)),
        )
        for change in changes
    ]  # fmt: skip


def main(projects: list[str]) -> None:
    examples = [each for project in projects for each in examples_of(*project.rsplit(":", 1))]
    model = Regression(examples, lambda f: 4 if f == ANY else 1 if "project " in f else 0.25, 300)
    weights = {f: round(w, 1) for f, w in sorted(model.weights.items()) if f.startswith(_SHARED)}
    print(f"{len(examples):,} changes of {len(projects)} projects")
    print({feature: weight for feature, weight in weights.items() if weight})


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
