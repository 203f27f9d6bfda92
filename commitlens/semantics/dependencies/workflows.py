"""Readers for GitHub's workflows and actions, and for pre-commit's configuration."""

from typing import Any

from commitlens.regex import lazy_regex
from commitlens.semantics.dependencies.dockerfile import image_entry
from commitlens.semantics.dependencies.git_sources import pin_unless_branch
from commitlens.semantics.dependencies.listing import Entry, FindManifest, Listing
from commitlens.semantics.dependencies.syntax import load_yaml
from commitlens.semantics.dependencies.versions import at_commit, is_commit_id, short_revision
from commitlens.urls import repository_key

_ACTION = lazy_regex(r"((\w[\w.-]*+/[\w.-]++)[^@]*+)@(.+)")
_USES_LINE = lazy_regex(r"""[ -]*+uses: ++["']?([^\s"']++)(.*)""")
_VERSION_COMMENT = lazy_regex(r"# *+(?:frozen: *+|tag=|pin ?@)?(v?\d[\w.+-]*+)")


def read_workflow(text: str, _: FindManifest) -> Listing:
    """Read `uses` in a workflow's jobs and steps, or in a composite action's steps."""
    top, lines, listing = _mapping(load_yaml(text, nodes=True)), text.split("\n"), Listing()
    seen = set()  # aliases may repeat a node any number of times
    for name, node in [*_mapping(top.get("jobs")).items(), ("", top.get("runs"))]:
        steps = _mapping(node).get("steps")
        for step in [node, *([] if steps in seen else _sequence(steps))]:
            if uses := _mapping(step).get("uses"):
                _add_action(listing, _scalar(uses), _after(uses, lines), name)
        seen.add(steps)
    return listing.keeping_rest(text)


def read_workflow_lines(text: str, _: FindManifest) -> Listing:
    """Read `uses` in the lines of a patch, which are no whole YAML document."""
    listing = Listing()
    for match in filter(None, map(_USES_LINE.match, text.split("\n"))):
        _add_action(listing, match[1], match[2], "")
    return listing.keeping_rest(text)


def read_pre_commit(text: str, _: FindManifest) -> Listing:
    """Read each `repo` with its `rev`. Early versions have a bare list, and `sha` for `rev`."""
    root, lines, listing = load_yaml(text, nodes=True), text.split("\n"), Listing()
    for repo in map(_mapping, _sequence(_mapping(root).get("repos", root))):
        url, rev = _scalar(repo.get("repo")), repo.get("rev") or repo.get("sha")
        if url not in ("", "local", "meta") and (ref := _scalar(rev)):
            name = repository_key(url).partition("/")[2]
            found = pin_unless_branch("pre-commit", name, url, ref)
            version = _version(ref, _after(rev, lines))
            listing.entries.append(Entry(name, version, True, True, url, pin=found))
    return listing.keeping_rest(text)


def _add_action(listing: Listing, uses: str, comment: str, job: str) -> None:
    if uses.startswith("docker://"):
        listing.entries.append(image_entry(uses.removeprefix("docker://"), job, development=True))
    elif match := _ACTION.fullmatch(uses):
        name, repository, ref = match.groups()
        found = pin_unless_branch("action", name, f"https://github.com/{repository}", ref)
        listing.entries.append(Entry(name, _version(ref, comment), True, True, job, pin=found))


def _version(ref: str, comment: str) -> str:
    """Return `ref`, or for a commit with a comment such as `# v4.1`, that version with it."""
    named = _VERSION_COMMENT.search(comment) if is_commit_id(ref) else None
    return at_commit(named[1], ref) if named else short_revision(ref)


def _after(node: Any, lines: list[str]) -> str:
    """Return what follows a node on its last line."""
    end = node.end_mark
    return "".join(lines[end.line : end.line + 1])[end.column :]


def _mapping(node: Any) -> dict[str, Any]:
    return {_scalar(k): v for k, v in node.value} if node and node.id == "mapping" else {}


def _sequence(node: Any) -> list[Any]:
    return list(node.value) if node and node.id == "sequence" else []


def _scalar(node: Any) -> str:
    return str(node.value).strip() if node and node.id == "scalar" else ""
