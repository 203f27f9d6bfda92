"""Readers for the files in which a package manager records the versions that it chose."""

import posixpath
import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

from commitlens.semantics.dependencies.git_sources import (
    archive_pin,
    flake_pin,
    is_like_a_branch,
    locked_pin,
    npm_pin,
    pin,
)
from commitlens.semantics.dependencies.listing import (
    Entry,
    FindManifest,
    Listing,
    all_of,
    for_development,
)
from commitlens.semantics.dependencies.syntax import load_toml, load_yaml
from commitlens.semantics.dependencies.versions import at_commit, python_name
from commitlens.semantics.git_pins import GitPin


@dataclass(slots=True)
class Graph:
    """Locked packages and what each needs, to tell the direct and the development ones."""

    packages: dict[Hashable, tuple[str, str]] = field(default_factory=dict)
    needs: dict[Hashable, list[Hashable]] = field(default_factory=dict)
    #: What the project asks for: the package, the scope that asks, and whether for development.
    roots: list[tuple[Hashable, str, bool | None]] = field(default_factory=list)
    pins: dict[Hashable, GitPin | None] = field(default_factory=dict)

    def entries(self) -> list[Entry]:
        """Return an entry for each package and each scope that asks for it."""
        development: dict[Hashable, bool | None] = {}
        for flag in (False, None, True):
            todo = [node for node, _, wanted in self.roots if wanted is flag]
            while todo:
                if (node := todo.pop()) not in development:
                    development[node] = flag
                    todo += self.needs.get(node, ())
        scopes: dict[Hashable, list[str | None]] = {}
        for node, scope, _ in self.roots:
            scopes.setdefault(node, []).append(scope)
        return [
            Entry(
                *package,
                node in scopes if scopes else None,
                development.get(node),
                scope,
                pin=self.pins.get(node),
            )
            for node, package in self.packages.items()
            for scope in scopes.get(node, [None])
        ]


def _toml_packages(text: str) -> list[dict[str, Any]]:
    data = load_toml(text)
    if data.keys().isdisjoint({"package", "version", "metadata", "root"}):
        raise ValueError("it is no lock file")
    return [*data.get("package", []), *([data["root"]] if "root" in data else [])]


def read_uv_lock(text: str, _: FindManifest) -> Listing:
    listing, graph = Listing(resolved=True), Graph()

    def nodes(needed: list[dict[str, Any]]) -> Iterator[Hashable]:
        for need in needed:  # it names the version only where several are locked
            version = need.get("version") or versions.get(need["name"])
            yield from ((need["name"], version, extra) for extra in ["", *need.get("extra", [])])

    packages = _toml_packages(text)
    versions = {package["name"]: package.get("version") for package in packages}
    for package in packages:
        name, version, source = package["name"], package.get("version"), package.get("source", {})
        extras = {"": package.get("dependencies", []), **package.get("optional-dependencies", {})}
        if folder := source.get("editable") or source.get("virtual") or source.get("directory"):
            listing.local.add(name)
            listing.members.append(folder)
            wanted = [(extra, needed, for_development(extra)) for extra, needed in extras.items()]
            wanted += [(g, n, True) for g, n in package.get("dev-dependencies", {}).items()]
            for group, needed, development in wanted:
                graph.roots += [(node, f"{name} {group}", development) for node in nodes(needed)]
        else:
            commit = source.get("git", "").partition("#")[2]
            graph.packages[name, version, ""] = name, at_commit(package["version"], commit)
            graph.pins[name, version, ""] = locked_pin("uv", name, source.get("git", ""))
            graph.needs |= {(name, version, key): list(nodes(n)) for key, n in extras.items()}
    listing.entries = graph.entries()
    return listing


def read_poetry_lock(text: str, manifest: FindManifest) -> Listing:
    """Read a poetry.lock. Only pyproject.toml tells which packages are direct."""
    listing, graph = Listing(resolved=True), Graph()
    told: dict[tuple[str, str], bool] = {}
    for package in _toml_packages(text):
        name, source = python_name(package["name"]), package.get("source", {})
        needs = map(python_name, package.get("dependencies", {}))
        graph.needs.setdefault(name, []).extend(needs)
        if source.get("type") == "directory":
            listing.local.add(name)
            continue
        locked = name, at_commit(package["version"], source.get("resolved_reference"))
        graph.packages[locked] = locked
        if source.get("type") == "git":
            commit = source.get("resolved_reference") or source["reference"]
            ref = source.get("reference", "HEAD")
            branch = ref if ref != "HEAD" and is_like_a_branch(ref) else None
            graph.pins[locked] = pin("poetry", name, source["url"], commit, branch)
        graph.needs[name].append(locked)
        if groups := package.get("groups") or [package.get("category")] * ("category" in package):
            told[locked] = "main" not in groups
    project = manifest(None)
    for entry in project.entries if project else ():
        if not (entry.scope or "").startswith("build-system"):
            name = python_name(entry.name)
            asked = [name, *(node for node in graph.needs.get(name, []) if node in graph.packages)]
            graph.roots += [(node, "", entry.development) for node in asked]
    listing.entries = graph.entries()
    for entry in listing.entries:
        entry.development = told.get((entry.name, entry.version), entry.development)
    return listing


def read_cargo_lock(text: str, manifest: FindManifest) -> Listing:
    """Read a Cargo.lock.

    Packages without a source are the workspace's. Their manifests tell the development ones.
    """
    listing, graph = Listing(resolved=True), Graph()
    packages = _toml_packages(text)
    versions = {package["name"]: package["version"] for package in packages}
    copies = Counter((package["name"], package["version"]) for package in packages)

    def node(name: str, version: str = "", source: str = "") -> tuple[str, str, str]:
        """Return a package's key, which has its source only if the version comes from several."""
        version = version or versions[name]
        return name, version, source.strip("()").partition("#")[0] * (copies[name, version] > 1)

    for package in packages:
        name, version = package["name"], package["version"]
        needs = [node(*need.split()) for need in package.get("dependencies", [])]
        if source := package.get("source"):
            key = node(name, version, source)
            graph.packages[key] = name, at_commit(version, source.partition("#")[2])
            graph.needs[key] = list(needs)
            graph.pins[key] = locked_pin("cargo", name, source)
        else:
            listing.local.add(name)
            uses = member.uses if (member := manifest(name)) else {}
            graph.roots += [(need, name, all_of(uses.get(need[0], []))) for need in needs]
    listing.entries = graph.entries()
    return listing


def read_package_lock(text: str, manifest: FindManifest) -> Listing:
    """Read npm's lock file.

    `packages` by the folder that each is installed in; version 1 nests `dependencies`.
    """
    import json

    data, listing = json.loads(text), Listing(resolved=True)
    if "packages" in data:
        packages = data["packages"]
    elif "lockfileVersion" in data or "dependencies" in data:
        packages = dict(_nested(data, ""))
        if project := manifest(None):
            packages[""] = {"dependencies": [entry.name for entry in project.entries]}
    else:
        raise ValueError("it is no lock file")
    listing.members = [folder for folder in packages if "node_modules/" not in folder]
    scopes: dict[str, list[str | None]] = {}
    for member in listing.members:
        parents = member.split("/") if member else []
        for table in ("", "optional", "peer", "dev"):
            for name in packages[member].get(
                f"{table}Dependencies" if table else "dependencies", ()
            ):
                # Node looks in the node_modules of each folder above.
                depths = range(len(parents), -1, -1)
                places = ("/".join([*parents[:depth], "node_modules", name]) for depth in depths)
                scopes.setdefault(next(filter(packages.get, places), ""), []).append(member)
    for folder, package in packages.items():
        _, installed, name = folder.rpartition("node_modules/")
        if installed and (package.get("link") or package.get("version", "").startswith("file:")):
            listing.local.add(name)
        elif installed and "version" in package:
            # Version 1 has a git source in place of the version.
            found = npm_pin(name, str(package.get("resolved") or package["version"]))
            commit = found.revision if found and "resolved" in package else None
            version = at_commit(package["version"], commit)
            direct = folder in scopes if listing.members else None
            listing.entries += [
                Entry(name, version, direct, bool(package.get("dev")), scope, pin=found)
                for scope in scopes.get(folder, [None])
            ]
    return listing


def _nested(package: dict[str, Any], folder: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, inner in package.get("dependencies", {}).items():
        place = posixpath.join(folder, "node_modules", name)
        yield place, inner
        yield from _nested(inner, place)


def read_pnpm_lock(text: str, _: FindManifest) -> Listing:
    """Read pnpm's lock file.

    Keys are `/name/1.0.0_peer` in version 5, `/name@1.0.0(peer)` in 6, and lose `/` in 9.
    """
    data, listing, graph = load_yaml(text), Listing(resolved=True), Graph()
    separator, peers = ("/", "_") if float(data["lockfileVersion"]) < 6 else ("@", "(")
    key_form = re.compile(rf"/?((?:@[^/]++/)?[^/@]++){separator}([^{peers}]++)")
    packages = data.get("snapshots") or data.get("packages") or {}
    for key, package in packages.items():
        if "name" in package:  # from git or a tarball
            graph.packages[key] = package["name"], package.get("version", key)
        elif match := key_form.match(key):
            graph.packages[key] = match[1], match[2]
        else:
            raise ValueError(f"cannot read the package {key}")
        # Version 9 keeps the source apart from the snapshot, under a key without peers.
        described = (data.get("packages") or {}).get(key.partition("(")[0], package)
        name, source = graph.packages[key][0], described.get("resolution", {})
        graph.pins[key] = pin("npm", name, source.get("repo", ""), source.get("commit", "")) or (
            archive_pin("npm", name, source.get("tarball", ""))
        )

    def nodes(owner: dict[str, Any], table: str) -> Iterator[Hashable]:
        for name, wanted in (owner.get(table) or {}).items():
            version = wanted["version"] if isinstance(wanted, dict) else wanted
            if version.startswith(("link:", "file:")):
                listing.local.add(name)
                graph.packages.pop(f"{name}@{version}", None)
            keys = (f"{name}@{version}", f"/{name}{separator}{version}", version)
            yield next(filter(packages.__contains__, keys), None)

    for key, package in packages.items():
        graph.needs[key] = [
            *nodes(package, "dependencies"),
            *nodes(package, "optionalDependencies"),
        ]
    for folder, importer in data.get("importers", {".": data}).items():
        listing.members.append(folder)
        for table in ("dependencies", "optionalDependencies", "devDependencies"):
            development = table == "devDependencies"
            graph.roots += [(node, folder, development) for node in nodes(importer, table)]
    listing.entries = graph.entries()
    return listing


def read_flake_lock(text: str, _: FindManifest) -> Listing:
    """Read a flake.lock.

    An input is named by its way from the root, as `tools/nixpkgs`: node names get renumbered.
    """
    import json

    data, listing = json.loads(text), Listing(resolved=True)
    todo, seen = [("", data["root"])], {data["root"]}
    for parent, key in todo:
        for name, node in data["nodes"][key].get("inputs", {}).items():
            if isinstance(node, list) or node in seen:  # it follows another input
                continue
            seen.add(node)
            way, locked = posixpath.join(parent, name), data["nodes"][node]["locked"]
            todo.append((way, node))
            if version := locked.get("rev", "")[:12] or locked.get("narHash"):
                time = int(locked.get("lastModified", 0)) or None
                found = flake_pin(way, data["nodes"][node])
                listing.entries.append(Entry(way, version, not parent, None, time=time, pin=found))
    return listing
