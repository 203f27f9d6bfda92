"""The reader for yarn.lock, of Yarn 1 and of its successors (Berry)."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from commitlens.regex import lazy_regex
from commitlens.semantics.dependencies.git_sources import npm_pin
from commitlens.semantics.dependencies.listing import FindManifest, Listing, all_of
from commitlens.semantics.dependencies.lock_files import Graph
from commitlens.semantics.dependencies.versions import at_commit

_FIELD = lazy_regex(r'( ++)(?:"([^"]*+)"|([^\s:]++)):? *+"?([^"]*+)"?')


@dataclass(slots=True)
class _Package:
    #: Each `name@range` that resolves to it.
    descriptors: list[str]
    fields: dict[str, str] = field(default_factory=dict)
    needs: list[tuple[str, str]] = field(default_factory=list)


def read_yarn_lock(text: str, manifest: FindManifest) -> Listing:
    """Read a yarn.lock. Berry's names its workspace packages; Yarn 1's needs package.json."""
    listing, graph, packages = Listing(resolved=True), Graph(), _packages(text)
    places = {key: place for place, package in enumerate(packages) for key in package.descriptors}
    by_name: dict[str, list[int]] = {}
    for place, package in enumerate(packages):
        by_name.setdefault(_split(package.descriptors[0])[0], []).append(place)

    def node(name: str, wanted: str) -> Hashable:
        place = places.get(f"{name}@{wanted}", places.get(f"{name}@npm:{wanted}"))
        # `resolutions` replaces the range that was asked for.
        return by_name[name][0] if place is None and name in by_name else place

    for place, package in enumerate(packages):
        name, wanted = _split(package.descriptors[0])
        source = package.fields.get("resolved") or _split(package.fields.get("resolution", ""))[1]
        if source.startswith("workspace:"):
            listing.local.add(name)
            listing.members.append(source.removeprefix("workspace:"))
            member = manifest(None if source == "workspace:." else name) or Listing()
            for need in package.needs:
                flags = (entry.development for entry in member.entries if entry.name == need[0])
                graph.roots.append((node(*need), name, all_of(flags)))
        elif wanted.startswith(("file:", "link:", "portal:")):
            listing.local.add(name)
        elif name != "__metadata" and not wanted.startswith("patch:"):
            graph.pins[place] = pin = npm_pin(name, source)
            version = at_commit(package.fields["version"], pin.revision if pin else None)
            graph.packages[place] = name, version
            graph.needs[place] = [node(*need) for need in package.needs]
    project = None if listing.members else manifest(None)
    if project:
        graph.roots += [(node(e.name, e.version), "", e.development) for e in project.entries]
    listing.entries = graph.entries()
    if project and project.members:  # what these ask for is not known
        listing.members = project.members
        for entry in listing.entries:
            if not entry.direct:
                entry.direct, entry.development = (
                    None,
                    None if entry.development else entry.development,
                )
    return listing


def _split(descriptor: str) -> tuple[str, str]:
    """Return the name and range of `name@range`, where the name may begin with `@`."""
    name, _, wanted = descriptor[1:].partition("@")
    return descriptor[:1] + name, wanted


def _packages(text: str) -> list[_Package]:
    packages: list[_Package] = []
    table = ""
    for number, line in enumerate(map(str.rstrip, text.split("\n")), 1):
        if not line or line.lstrip().startswith("#"):
            continue
        # YAML writes a key of over 1,024 characters as `? key`, with `:` on the next line.
        if line.startswith("? ") or (line.endswith(":") and line[0] not in " :"):
            keys = line.removeprefix("? ").removesuffix(":").split(", ")
            packages.append(_Package([key.strip('"') for key in keys]))
        elif packages and (match := _FIELD.match(" " + line[1:] if line[0] == ":" else line)):
            key = match[2] or match[3]
            if len(match[1]) == 2:
                table, packages[-1].fields[key] = key, match[4]
            elif table in ("dependencies", "optionalDependencies"):
                packages[-1].needs.append((key, match[4]))
        elif line != ":":
            raise ValueError(f"line {number} is neither a package nor a field")
    if not packages and "yarn lockfile" not in text:
        raise ValueError("it is no lock file")
    return packages
