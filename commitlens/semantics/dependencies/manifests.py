"""Readers for the manifests of Python, npm, Cargo and Go.

Each takes the dependency tables out of the parsed file, and keeps the rest that ships as `rest`.
"""

import re
from dataclasses import replace
from typing import Any

from commitlens.regex import lazy_regex
from commitlens.semantics.dependencies.git_sources import go_pin, npm_pin, pip_pin, table_pin
from commitlens.semantics.dependencies.listing import (
    ANY,
    Entry,
    FindManifest,
    Listing,
    for_development,
)
from commitlens.semantics.dependencies.syntax import load_toml
from commitlens.semantics.dependencies.versions import python_name
from commitlens.urls import public_url, repo_name

_COMMENT = lazy_regex(r"(?:^|\s)#")
_EDITABLE = lazy_regex(r"^(?:-e|--editable)[ =]*+(?=git[+:]|[\w.-]++ *+@)")
_EGG = lazy_regex(r"[#&]egg=([\w.-]+)")

# The keys that serve only the project's developers.
_NPM_TOOLING = "version scripts packageManager jest prettier eslintConfig lint-staged pnpm volta"
_NPM_INSTALL = ("preinstall", "install", "postinstall")  # the scripts that run for its users
_CARGO_TOOLING = "package.version package.metadata lints workspace.lints bench test example"


def _take(data: dict[str, Any], *keys: str) -> Any:
    """Remove and return a nested table or list, and drop the tables that this leaves empty."""
    if len(keys) == 1:
        return data.pop(keys[0], {})
    value = _take(data.get(keys[0], {}), *keys[1:])
    if data.get(keys[0]) == {}:
        del data[keys[0]]
    return value


def _add_requirement(listing: Listing, text: str, scope: str, development: bool | None) -> None:
    """Add a PEP 508 requirement. An exact pin loses its `==`, to read as a lock file has it."""
    from packaging.requirements import Requirement

    try:
        wanted = Requirement(text)
    except ValueError:
        listing.unread.append(text)
        return
    bounds = sorted(map(str, wanted.specifier), key=lambda bound: (bound[0] in "!<", bound))
    version = ",".join(bounds)
    if len(bounds) == 1 and version.startswith("=="):
        version = version.lstrip("=")
    if wanted.url and wanted.url.startswith("file:"):
        listing.local.add(wanted.name)
    else:
        scope = f"{scope};{wanted.marker}"
        version = wanted.url or version or ANY
        pin = pip_pin(wanted.name, wanted.url) if wanted.url else None
        listing.entries.append(
            Entry(wanted.name, version, True, development, scope, options=wanted.extras, pin=pin)
        )


def _source(table: dict[str, Any]) -> str:
    """Return `URL@REF` for a table that names a repository or a download, else ""."""
    ref = table.get("rev") or table.get("tag") or table.get("branch")
    return "@".join(filter(None, [table.get("git") or table.get("url"), ref]))


def _add_table(
    listing: Listing, kind: str, table: dict[str, Any], scope: str, development: bool
) -> None:
    """Add Cargo's or Poetry's `name = "1.2"` and `name = {version, git, path, ...}`."""
    for name, value in table.items():
        for wanted in value if isinstance(value, list) else [value]:
            wanted = {"version": wanted} if isinstance(wanted, str) else wanted
            package = wanted.get("package", name)
            if "path" in wanted or wanted.get("workspace"):
                listing.local.add(package)
                continue
            version = _source(wanted) or wanted.get("version", ANY)
            options = [sorted(wanted.get(key, ())) for key in ("features", "extras")]
            entry = Entry(package, version, True, development, f"{scope} {name}")
            entry.options = options, wanted.get("default-features", True), wanted.get("optional")
            entry.pin = table_pin(kind, package, wanted)
            listing.entries.append(entry)


def read_pyproject(text: str, _: FindManifest) -> Listing:
    """Read the dependencies of a pyproject.toml.

    PEP 621's lists, PEP 735's groups, the build's requirements, and Poetry's, PDM's and uv's.
    """
    data = load_toml(text)
    poetry = data.get("tool", {}).get("poetry", {})
    listing = Listing(name=data.get("project", {}).get("name") or poetry.get("name"), rest=data)
    listing.members = data.get("tool", {}).get("uv", {}).get("workspace", {}).get("members", [])
    extras = _take(data, "project", "optional-dependencies")
    groups = _take(data, "dependency-groups") | _take(data, "tool", "pdm", "dev-dependencies")
    for scope, requirements, development in [
        ("", _take(data, "project", "dependencies"), False),
        ("build-system", _take(data, "build-system", "requires"), True),
        ("dev", _take(data, "tool", "uv", "dev-dependencies"), True),
        *((name, wanted, for_development(name)) for name, wanted in extras.items()),
        *((name, wanted, True) for name, wanted in groups.items()),
    ]:
        if requirements and not isinstance(requirements, list):
            raise ValueError("its requirements are not a list")
        for requirement in requirements:
            if isinstance(requirement, str):  # not {include-group = "..."}
                _add_requirement(listing, requirement, scope, development)

    main = _take(data, "tool", "poetry", "dependencies")
    if "python" in main:
        data["python"] = main.pop("python")
    _add_table(listing, "poetry", main, "", False)
    _add_table(listing, "poetry", _take(data, "tool", "poetry", "dev-dependencies"), "dev", True)
    for name, group in _take(data, "tool", "poetry", "group").items():
        _add_table(listing, "poetry", group.get("dependencies", {}), name, name != "main")

    sources = {python_name(name): s for name, s in _take(data, "tool", "uv", "sources").items()}
    for name, source in sources.items():
        if isinstance(source, dict) and ("path" in source or source.get("workspace")):
            listing.local.add(name)
    for entry in listing.entries:
        entry.options = entry.options, sources.get(python_name(entry.name))
    listing.entries = [e for e in listing.entries if python_name(e.name) not in listing.local]
    for name, source in sources.items():
        _apply_uv_source(listing, name, source if isinstance(source, list) else [source])
    backend = str(data.get("build-system", {}).get("build-backend", "setuptools"))
    for tool in [tool for tool in data.get("tool", ()) if tool[:4] not in backend]:
        _take(data, "tool", tool)
    for key in ("version", "classifiers", "urls", "keywords", "authors", "maintainers"):
        _take(data, "project", key)
    return listing


def _apply_uv_source(listing: Listing, name: str, sources: list[dict[str, Any]]) -> None:
    """Put the package `name` at each of its git sources, of which markers choose one."""
    if not (from_git := [source for source in sources if "git" in source]):
        return
    asked = [entry for entry in listing.entries if python_name(entry.name) == name]
    if len(from_git) == len(sources):
        listing.entries = [entry for entry in listing.entries if entry not in asked]
    # A workspace's root also gives sources for what only its members ask for.
    listing.entries += [
        replace(entry, version=_source(source), pin=table_pin("uv", entry.name, source))
        for entry in asked or [Entry(name, ANY, None, None)]
        for source in from_git
    ]


def read_requirements(text: str, manifest: FindManifest) -> Listing:
    """Read pip's format. The `# via` comments of pip-compile and uv tell the direct packages."""
    options: list[str] = []
    listing = Listing()
    comments: list[list[str]] = [[]]  # those before the first entry, then those after each
    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        code, *comment = (part.strip() for part in _COMMENT.split(line, maxsplit=1))
        code = _EDITABLE.sub("", code)
        if (egg := _EGG.search(code)) and " @ " not in code:
            code = f"{egg[1]} @ {code[: egg.start()].split()[-1]}"
        elif code.startswith(("git+", "git://")):  # named after its repository
            path = public_url(code).split("/", 3)[-1]
            code = f"{repo_name(re.split('[@#; ]', path)[0])} @ {code}"
        if code.startswith(("-", ".")):
            options.append(code)
        elif code:
            _add_requirement(listing, re.split(r"\s--", code)[0].strip(), "", None)
        if len(comments) <= len(listing.entries):
            comments.append([])
        comments[-1] += comment
    listing.rest = options or None

    annotated = any(_via(lines) for lines in comments[1:])
    listing.resolved = annotated or "autogenerated by" in " ".join(comments[0])
    # A hand-written list that installs the project itself adds the tools to work on it.
    tools = not listing.resolved and any(re.match(r"(?:-e *)?\.(?:$|\[)", o) for o in options)
    project = manifest(None) if annotated or tools else None
    if tools and project:
        needed = {python_name(e.name) for e in project.entries if not e.development}
        for entry in listing.entries:
            entry.development = python_name(entry.name) not in needed if needed else None
    asking = {"-r"}  # or a project, as in `via lamp (pyproject.toml)`
    if project and project.name:
        asking.add(python_name(project.name))
    for entry, lines in zip(listing.entries, comments[1:], strict=True):
        if via := _via(lines):
            entry.direct = any(word in asking or word.startswith("(") for word in via)
        elif listing.resolved and not annotated:
            entry.direct = None
    return listing


def _via(comments: list[str]) -> list[str]:
    words = " ".join(comments).replace(",", " ").split()
    return words[1:] if words[:1] == ["via"] else []


def read_package_json(text: str, _: FindManifest) -> Listing:
    import json

    data = json.loads(text)
    workspaces = data.get("workspaces", [])
    members = workspaces.get("packages", []) if isinstance(workspaces, dict) else workspaces
    listing = Listing(name=data.get("name"), members=members, rest=data)
    data["on install"] = [(data.get("scripts") or {}).get(name) for name in _NPM_INSTALL]
    for key in _NPM_TOOLING.split():
        data.pop(key, None)
    for table in ("dependencies", "optionalDependencies", "peerDependencies", "devDependencies"):
        for name, version in (data.pop(table, None) or {}).items():
            if version.startswith(("workspace:", "link:", "file:", "portal:", "catalog:", ".")):
                listing.local.add(name)
            else:
                development = table == "devDependencies"
                entry = Entry(name, version or ANY, True, development, table)
                entry.pin = npm_pin(name, version)
                listing.entries.append(entry)
    for table in ("overrides", "resolutions"):
        for name, version in (data.get(table) or {}).items():
            if isinstance(version, str) and (pin := npm_pin(name, version)):
                listing.entries.append(Entry(name, version, None, None, table, pin=pin))
    return listing


def read_cargo_toml(text: str, _: FindManifest) -> Listing:
    data = load_toml(text)
    listing = Listing(name=data.get("package", {}).get("name"), rest=data)
    for keys in _CARGO_TOOLING.split():
        _take(data, *keys.split("."))
    listing.members = data.get("workspace", {}).get("members", [])
    targets = [("target", target) for target in data.get("target", {})]
    for place in [(), ("workspace",), *targets]:
        for kind in ("", "build-", "build_", "dev-", "dev_"):
            table = _take(data, *place, f"{kind}dependencies")
            development = kind.startswith("dev")
            _add_table(listing, "cargo", table, " ".join([*place, kind]), development)
            for name, wanted in table.items():
                package = wanted.get("package", name) if isinstance(wanted, dict) else name
                if place != ("workspace",):
                    listing.uses.setdefault(package, []).append(development)
    for patches in [*data.get("patch", {}).values(), data.get("replace", {})]:
        from_git = {name: wanted for name, wanted in patches.items() if "git" in wanted}
        _add_table(listing, "cargo", from_git, "patch", False)
    for entry in listing.entries:
        if entry.scope and entry.scope.startswith(("workspace", "patch")):
            entry.development = None
    return listing


def read_go_mod(text: str, _: FindManifest) -> Listing:
    """Read a go.mod.

    `require` and `replace`, alone or in blocks. A patch may lack the line that opens a block.
    """
    listing = Listing()
    rest, replaced, block = [], {}, None
    for line in text.splitlines():
        code, _slashes, comment = line.partition("//")
        words = [word.strip('"`') for word in code.replace("(", " ( ").split()]
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else None
            continue
        if not words:
            continue
        bare = "replace" if "=>" in words else "require"
        verb = block or (bare if "." in words[0] else words.pop(0))
        if verb == "require" and len(words) == 2 and words[1].startswith("v"):
            direct = comment.split(";")[0].strip() != "indirect"
            listing.entries.append(Entry(words[0], words[1], direct, None, words[0]))
        elif verb == "replace" and "=>" in words[1:-1]:
            arrow = words.index("=>")
            replaced[tuple(words[:arrow])] = words[arrow + 1 :]
        elif verb in ("require", "replace"):
            listing.unread.append(code.strip())
        elif verb == "go":  # its patch level follows the dependencies
            rest.append([verb, *".".join(words).split(".")[:2]])
        elif verb not in ("exclude", "toolchain"):
            rest.append([verb, *words])
    required = {entry.name for entry in listing.entries}
    unseen = dict.fromkeys(key[0] for key in replaced if len(key) == 1 and key[0] not in required)
    listing.entries += [Entry(name, ANY, None, None, name) for name in unseen]
    for (name, *version), new in replaced.items():
        if version and name not in required and go_pin(name, new[0], new[-1]):
            listing.entries.append(Entry(name, version[0], None, None, name))
    for entry in listing.entries:
        target = replaced.get((entry.name, entry.version)) or replaced.get((entry.name,))
        used = target or [entry.name, entry.version]
        entry.pin = go_pin(entry.name, used[0], used[-1])
        if target and len(target) == 1:
            listing.local.add(entry.name)
        elif target:
            entry.version = target[1] if target[0] == entry.name else " ".join(target)
    listing.entries = [entry for entry in listing.entries if entry.name not in listing.local]
    listing.rest = rest or None
    return listing
