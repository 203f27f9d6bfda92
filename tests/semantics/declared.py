"""Compare two versions of some files through the product's own `compare`."""

import commitlens

WORDS = {True: "breaks", None: "may", False: "fine"}


def compared(repo, old, new):
    repo.commit("Before", old)
    repo.commit("After", new)
    return commitlens.compare("HEAD", repo=repo, hunks=False)


def verdicts(repo, old, new):
    """Each change as "breaks Gauge.read", sorted. Nothing may be left unjudged."""
    diff = compared(repo, old, new)
    assert diff.unjudged == []
    return sorted({f"{WORDS[change.breaking]} {change.name}" for change in diff.api_changes})
