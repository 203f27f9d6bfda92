"""A submodule's upstream, and a superproject that pins it."""

from fixtures.repo import Repo

PATH = "vendor/lens"
TRAILER = f"\n\nAllow-Submodule-Rewind: {PATH}"
GATE = ("--fail-on", "rewind,diverged")


class Lens(Repo):
    """main is c[0] to c[3]. `side` forks from c[1], and only a pull request's ref has `stray`."""

    def __init__(self, path, *init):
        super().__init__(path, *init)
        self.c = [self.commit(f"Grind {n}", {"lens.c": f"{n}\n"}) for n in range(4)]
        self.git("tag", "v1.0", self.c[0])
        self.git("tag", "-a", "-m", "Release", "v1.1", self.c[3])
        self.side = self.child(self.c[1], "Try a prism", "refs/heads/side")
        self.stray = self.child(self.c[3], "Propose a mirror", "refs/pull/1/head")
        self.git("config", "uploadpack.allowFilter", "true")

    def child(self, parent, message, ref):
        id = self.git("commit-tree", "-p", parent, "-m", message, f"{parent}^{{tree}}")
        self.git("update-ref", ref, id)
        return id


def entry(url, path=PATH, name="optics", **more):
    settings = {"path": path, "url": url, **more}
    return f'[submodule "{name}"]\n' + "".join(f"\t{k} = {v}\n" for k, v in settings.items())


class Project(Repo):
    """Starts with the lens pinned at c[2], under a name that is not its path."""

    def __init__(self, path, lens, *init):
        super().__init__(path, *init)
        self.lens, self.url = lens, lens.path.as_uri()
        self.pin(PATH, lens.c[2])
        self.start = self.commit("Start", {".gitmodules": entry(self.url), "README": "Hello\n"})

    def bump(self, commit, message="Change things"):
        self.pin(PATH, commit)
        return self.commit(message)

    def declare(self, text, message="Change things"):
        return self.commit(message, {".gitmodules": text})

    def unpin(self, path=PATH):
        self.git("update-index", "--force-remove", "--", path)

    def switch(self, *args):
        self.git("checkout", "-q", *args)

    def fill(self, number):
        return [self.commit(f"Work {n}") for n in range(number)]


def moves(result):
    return [(pin["change"], pin["ahead"], pin["behind"]) for pin in result.json["changes"]]


def codes(result, field="problems"):
    return [problem["code"] for pin in result.json["changes"] for problem in pin[field]]


def messages(result, field="problems"):
    return [problem["message"] for pin in result.json["changes"] for problem in pin[field]]


def only(result):
    (pin,) = result.json["changes"]
    return pin


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
