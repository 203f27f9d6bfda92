"""The gate against plain git, on random histories with merges, force pushes and shallow clones."""

import random

import pytest

import commitlens
from fixtures.repo import Repo

RULES = ["rewind", "diverged"]


def write(repo, commits):
    """Make commits from (parents by number, pin), each on a branch; return their ids."""
    stream = []
    for number, (parents, pin) in enumerate(commits):
        stream += [f"commit refs/heads/b{number}", f"mark :{number + 1}"]
        stream += [f"committer A <a@example.org> {1_700_000_000 + number} +0000", "data 1", "x"]
        stream += [f"{'merge' if n else 'from'} :{p + 1}" for n, p in enumerate(parents)]
        stream += [f"M 160000 {pin} lib"] if pin else []
    repo.git("fast-import", "--quiet", input="\n".join([*stream, ""]).encode())
    return repo.git("rev-parse", *(f"b{number}" for number in range(len(commits)))).split()


def parents_for(dice, number):
    recent = range(max(number - 4, 0), number)
    return dice.sample(recent, min(len(recent), dice.choice([1, 1, 2])))


class World:
    def __init__(self, folder, dice):
        self.lib, self.app = Repo(folder / "lib"), Repo(folder / "app")
        steps = write(self.lib, [(parents_for(dice, n), None) for n in range(8)])
        commits = []
        for number in range(12):
            parents = parents_for(dice, number)
            kept = [commits[parent][1] for parent in parents]
            moves = not kept or dice.random() < 0.35
            commits.append((parents, dice.choice(steps if moves else kept)))
        self.ids = write(self.app, commits)
        self.pins = {id: pin for id, (_, pin) in zip(self.ids, commits, strict=True)}

    def lacks(self, new, old):
        return bool(self.lib.git("rev-list", self.pins[old], f"^{self.pins[new]}"))

    def loses(self, old, new):
        """Whether `new` lacks commits of `old`, or of a branch whose bump a merge set aside."""
        fresh = self.app.git("rev-list", new, f"^{old}").split()
        line = self.app.git("rev-list", "--first-parent", "--parents", new).split("\n")
        for merge, first, other in (ids for ids in map(str.split, line) if len(ids) == 3):
            if merge in fresh and other in fresh and self.pins[merge] != self.pins[other]:
                bases = self.app.git("merge-base", "--all", first, other).split()
                if any(self.pins[b] != self.pins[other] for b in bases) and self.lacks(new, other):
                    return True
        return self.lacks(new, old)

    def gate(self, old, new, app=None, lib=None):
        try:
            return commitlens.submodules(
                f"{old}..{new}", direct=True, fail_on=RULES, repo=app or self.app,
                submodule_repos={"lib": lib or self.lib},
            )  # fmt: skip
        except commitlens.CommitlensError:
            return None


@pytest.mark.parametrize("seed", range(8))
def test_no_loss_passes_and_nothing_else_fails(tmp_path, seed):
    dice = random.Random(seed)
    world = World(tmp_path, dice)
    thin = ("--bare", "--no-single-branch")
    lib = world.lib.clone(tmp_path / "thin-lib", *thin, "--depth=1")
    for number, new in enumerate(world.ids[1:]):
        # One commit, or a push from anywhere, which is often forced.
        old = world.app.id(f"{new}^") if number % 2 else dice.choice(world.ids)
        loses = world.loses(old, new)
        assert world.gate(old, new).failed == (loses or old == new)
        app = Repo(tmp_path / f"thin-{number}")
        app.git("fetch", "-q", f"--depth={dice.randint(1, 3)}", world.app.path.as_uri(), old, new)
        report = world.gate(old, new, app, dice.choice([lib, None]))
        if report and not report.failed:
            assert not loses
        elif report and not loses:
            codes = {problem.code for pin in report.changes for problem in pin.problems}
            assert codes <= {"undecided"}
