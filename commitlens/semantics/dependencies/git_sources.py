"""Turn each ecosystem's way to name a git repository and revision into a `GitPin`."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote

from commitlens.regex import lazy_regex
from commitlens.semantics.dependencies.listing import ANY, Entry
from commitlens.semantics.dependencies.versions import is_commit_id, short_revision
from commitlens.semantics.git_pins import GitPin

#: The host of each forge that a shorthand can name.
FORGES = {
    "github": "github.com",
    "gitlab": "gitlab.com",
    "bitbucket": "bitbucket.org",
    "sourcehut": "git.sr.ht",
    "codeberg": "codeberg.org",
    "gist": "gist.github.com",
}

_BRANCH = lazy_regex(r"(?:origin|refs/heads|refs/pull)/.*|.*\.x|release/v?\d++(?:\.\d++)?|\D*+")
_SCP_IN_URL = lazy_regex(r"^(ssh://(?:[^/@]*+@)?[^/:@]++):(?!\d++/)/?")
_GITHUB_ARCHIVE = lazy_regex(
    r"(https?://(?:[^/@]*+@)?)(?:www\.|codeload\.|api\.)?github\.com/(?:repos/)?([^/]++/[^/]++)/"
    r"(?:archive/(.+)\.(?:zip|tar\.gz|tgz)|(?:tar\.gz|zip|tarball|zipball)/(.+)"
    r"|releases/download/(.+)/[^/]++)"
)
_NPM_SHORTHAND = lazy_regex(r"(?:(github|gitlab|bitbucket|gist):|(?=[^/]++/[^/]++$))(\w[\w./-]*+)")
#: A URL that is no package's file, and any `@ref` after it.
_GIT_SOURCE = lazy_regex(
    r"(?!file:|.*\.(?:whl|zip|tgz|gz|bz2|xz)(?:[?#]|$))"
    r"((?:[\w+]++://|git@)[^/]*+/[^@#]*+)(?:@([^#?]++))?"
)
_PSEUDO_VERSION = lazy_regex(r"[-.]\d{14}-([0-9a-f]{12})(?:\+incompatible)?$")


def pin(kind: str, name: str, url: str, revision: str, branch: str | None = None) -> GitPin | None:
    """Return the pin of a revision known to be a commit or tag; None without a URL or revision."""
    if not (url and revision):
        return None
    if not isinstance(revision, str) or not isinstance(branch, str | None):
        raise ValueError("a git revision is not a string")
    url = re.split("[?#]", url.removeprefix("git+"))[0]
    return GitPin(kind, name, _SCP_IN_URL.sub(r"\1/", url), revision, branch)


def is_like_a_branch(ref: str) -> bool:
    """Whether a ref that may be a commit, a tag, a branch or a variable is named like a branch."""
    fixed = is_commit_id(ref) or ref.startswith(("refs/tags/", "@")) or "$" in ref
    return not fixed and bool(_BRANCH.fullmatch(ref))


def pin_unless_branch(kind: str, name: str, url: str, ref: str) -> GitPin | None:
    """Return the pin of a ref that may also be a branch; None if it is named like one."""
    return None if is_like_a_branch(ref) else pin(kind, name, url, ref)


def table_pin(kind: str, name: str, table: Mapping[str, Any]) -> GitPin | None:
    """Return the pin of Cargo's, Poetry's or uv's `{git = URL, rev = ...}` or `tag = ...`."""
    url = table.get("git", "")
    if "rev" not in table:
        return pin(kind, name, url, table.get("tag", ""), table.get("branch"))
    found = pin_unless_branch(kind, name, url, table["rev"])
    return found and pin(kind, name, url, found.revision, table.get("branch"))


def locked_pin(kind: str, name: str, source: str) -> GitPin | None:
    """Return the pin of Cargo's or uv's `URL?branch=NAME#COMMIT`."""
    url, _, commit = source.partition("#")
    return pin(kind, name, url, commit, dict(parse_qsl(url.partition("?")[2])).get("branch"))


def archive_pin(kind: str, name: str, url: str) -> GitPin | None:
    """Return the pin of a GitHub archive of a commit or tag, or of a release's file."""
    if not (match := _GITHUB_ARCHIVE.fullmatch(re.split("[?#]", url)[0])):
        return None
    remote, ref = f"{match[1]}github.com/{match[2]}", unquote(match[3] or match[4] or match[5])
    if match[5] or ref.startswith("refs/tags/"):
        return pin(kind, name, remote, ref.removeprefix("refs/tags/"))
    return pin_unless_branch(kind, name, remote, ref)


def pip_pin(name: str, url: str) -> GitPin | None:
    """Return the pin of `git+URL@REF`, or of a GitHub archive."""
    if not url.startswith(("git+", "git://")):
        return archive_pin("pip", name, url)
    match = re.match(r"((?:[^/]*+//)?+[^/]*+/[^@#]*+)@([^#?]++)", url)
    return pin_unless_branch("pip", name, match[1], unquote(match[2])) if match else None


def npm_pin(name: str, spec: str) -> GitPin | None:
    """Return the pin of npm's `URL#REF` or `owner/repo#REF`, or of Yarn's `URL#commit=ID`."""
    url, _, fragment = spec.partition("#")
    if short := _NPM_SHORTHAND.fullmatch(url):
        url = f"https://{FORGES[short[1] or 'github']}/{short[2]}"
    elif found := archive_pin("npm", name, url):
        return found
    elif not (
        url.startswith(("git+", "git://", "git@", "ssh://"))
        or (url.startswith(("http://", "https://")) and url.endswith(".git"))
        or re.fullmatch(r"https://(?:[^/@]*+@)?(?:github|gitlab)\.com/[^/]++/[^/]++", url)
    ):
        return None
    if "=" in fragment:
        keys = dict(parse_qsl(fragment))
        return pin("npm", name, url, keys.get("commit") or keys.get("tag", ""), keys.get("head"))
    # `semver:^1` is a range, and `path:lib` a folder.
    refs = [part for part in re.split("::|&", fragment) if ":" not in part]
    return pin_unless_branch("npm", name, url, refs[0]) if refs else None


def flake_pin(name: str, node: Mapping[str, Any]) -> GitPin | None:
    """Return the pin of a node of flake.lock, if it comes from git."""
    locked = node["locked"]
    kind = locked.get("type")
    url = locked.get("url", "") if kind == "git" else ""
    if kind in FORGES:
        host = locked.get("host", FORGES[kind])
        url = f"https://{host}/{unquote(locked['owner'])}/{locked['repo']}"
    # `ref` is a branch or a tag. Flakes follow branches such as `release-24.05`.
    ref = node.get("original", {}).get("ref") or locked.get("ref", "")
    is_tag = re.match(r"refs/tags/|v?\d++(?:\.\d++)++(?!\.x)|HEAD$", ref)
    branch = None if is_tag else ref.removeprefix("refs/heads/") or None
    return pin("flake", name, url, locked.get("rev", ""), branch)


def go_pin(name: str, module: str, version: str) -> GitPin | None:
    """Return the pin of a pseudo-version of `module`."""
    match = _PSEUDO_VERSION.search(version)
    return pin("go", name, f"https://{_go_repository(module)}", match[1]) if match else None


def loose_pin(entry: Entry, like: GitPin) -> GitPin | None:
    """Return the ref of an entry that pins nothing, where `like` is a pin of the same dependency.

    That is a branch, HEAD, or the tag of a Go release. None for a package from a registry.
    """
    kind, url, ref = like.kind, like.url, entry.version
    if kind == "go":
        repository = _go_repository(entry.name)
        below = entry.name.removeprefix(repository) if entry.name.startswith(repository) else ""
        folder = re.sub(r"/v\d++$", "", below).lstrip("/")
        tag = f"{folder}/".lstrip("/") + ref.removesuffix("+incompatible")
        return pin(kind, like.name, f"https://{repository}", tag) if re.match(r"v\d", ref) else None
    if kind in ("cmake", "bazel") and isinstance(entry.options, str):
        url = entry.options
    elif kind not in ("action", "pre-commit"):
        if archive := _GITHUB_ARCHIVE.fullmatch(ref):
            url, ref = f"{archive[1]}github.com/{archive[2]}", archive[3] or archive[4] or ANY
        elif kind == "npm" and (found := npm_pin(like.name, f"{ref.partition('#')[0]}#v0")):
            url, ref = found.url, ref.partition("#")[2] or ANY
        elif source := _GIT_SOURCE.match(ref):
            url, ref = source[1], source[2] or ANY
        else:
            return None
    branch = None if ref in (ANY, "HEAD") else re.sub("^(?:origin|refs/heads)/", "", ref)
    return pin(kind, like.name, url, branch or "HEAD", branch)


def _go_repository(module: str) -> str:
    parts = module.split("/")
    if ".git/" in f"{module}/":
        return f"{module}/".partition(".git/")[0] + ".git"
    if parts[0] in FORGES.values():
        return "/".join(parts[:3])
    if module.startswith("golang.org/x/"):
        return f"go.googlesource.com/{parts[2]}"
    if match := re.match(r"gopkg\.in/(?:([^/.]++)/)?([^/]+)\.v\d", module):
        return f"github.com/{match[1] or 'go-' + match[2]}/{match[2]}"
    return re.sub(r"/v\d++$", "", module)


def download_entry(kind: str, name: str, urls: list[str]) -> Entry:
    """Return the entry of an archive with these mirrors: at its revision, else at its URL."""
    found = next(filter(None, (archive_pin(kind, name, url) for url in urls)), None)
    return checkout_entry(name, found.url, found.revision, found) if found else Entry(name, urls[0])


def checkout_entry(name: str, url: str, ref: str, found: GitPin | None) -> Entry:
    """Return the entry of a repository that a build checks out at `ref`."""
    return Entry(name, short_revision(ref), options=url, pin=found)
