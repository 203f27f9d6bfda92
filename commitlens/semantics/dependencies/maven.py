"""The reader for Maven's pom.xml."""

import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element, ParseError, fromstring

from commitlens.regex import lazy_regex
from commitlens.semantics.dependencies.listing import ANY, Entry, FindManifest, Listing
from commitlens.semantics.dependencies.syntax import expand

_PROPERTY = lazy_regex(r"\$\{([^${}]++)\}")
_OWN_VERSION = ("${project.version}", "${pom.version}", "${version}", "${revision}")
_NOT_A_PACKAGE = {
    "java",
    "jdk",
    "jvm",
    "sdk",
    "project",
    "release",
    "app",
    "compiler",
    "min",
    "ndk",
}
_TOOLS = {"plugin", "extension", "path", "annotationProcessorPath"}


def read_pom(text: str, manifest: FindManifest) -> Listing:
    """Read dependencies, plugins and the parent, with properties from the project's parents."""
    root = _parse(text)
    group = _text(root, "groupId") or _text(root, "parent/groupId")
    listing = Listing(name=f"{group}:{_text(root, 'artifactId')}")
    listing.members = [_text(module, ".") for module in root.iterfind("modules/module")]
    own = {"project.groupId": group, "project.parent.version": _text(root, "parent/version")}
    # A profile's properties hold only within it, unless the project has none of that name.
    declared = _properties(root, "profiles/profile/properties/*") | _properties(root)
    if (parent := root.find("parent")) is not None:
        name = f"{_text(parent, 'groupId')}:{_text(parent, 'artifactId')}"
        # A module that inherits its version is released together with its parent.
        if (ours := manifest(name)) or not _text(root, "version"):
            listing.local.add(name)
            listing.properties |= ours.properties if ours else {}
        else:
            version = expand(_text(parent, "version"), _PROPERTY, declared)
            listing.entries.append(Entry(name, version or ANY, True, None, "parent"))
    listing.properties |= declared | own
    for section in [root, *root.iterfind("profiles/profile")]:
        values = listing.properties | _properties(section)
        for element, way in _artifacts(section, ()):
            _add_artifact(listing, element, (_text(section, "id"), *way), values)
    versioned = {entry.name for entry in listing.entries if entry.version != ANY}
    listing.entries = [e for e in listing.entries if e.version != ANY or e.name not in versioned]
    used = set(_PROPERTY.findall(" ".join(root.itertext())))
    listing.entries += version_properties({k: v for k, v in declared.items() if k not in used})
    return listing.keeping_rest(text)


def version_properties(values: Mapping[str, str]) -> list[Entry]:
    """Return an entry for each property, such as `moon.version`, that gives a package's version."""
    entries = []
    for name, value in values.items():
        words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]++|[A-Z]++", name)]
        named = len(words) > 1 and (words[-1] == "version" or name.startswith("version."))
        if named and value[:1].isdigit() and _NOT_A_PACKAGE.isdisjoint(words):
            entries.append(Entry(name, value, None, None))
    return entries


def _parse(text: str) -> Element:
    if "<!ENTITY" in text:
        raise ValueError("it declares XML entities")
    try:
        # Maven also knows HTML's entities, which turn up in people's names.
        root = fromstring(re.sub(r"&(?!(?:lt|gt|amp|quot|apos);)\w++;", "?", text.lstrip()))
    except ParseError as error:
        raise ValueError(str(error)) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != "project":
        raise ValueError("it has no <project>")
    return root


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _properties(section: Element, path: str = "properties/*") -> dict[str, str]:
    return {element.tag: _text(element, ".") for element in section.iterfind(path)}


def _artifacts(parent: Element, way: tuple[str, ...]) -> Iterator[tuple[Element, tuple[str, ...]]]:
    """Yield each element that asks for an artifact, with the tags that lead to it."""
    for element in parent:
        if element.tag in ("dependency", *_TOOLS) and _text(element, "artifactId"):
            yield element, (*way, element.tag)
        if element.tag != "profiles":
            yield from _artifacts(element, (*way, element.tag))


def _add_artifact(
    listing: Listing, element: Element, way: tuple[str, ...], values: Mapping[str, str]
) -> None:
    group = _text(element, "groupId") or "org.apache.maven.plugins"
    name = expand(f"{group}:{_text(element, 'artifactId')}", _PROPERTY, values)
    if (version := _text(element, "version")) in _OWN_VERSION:
        listing.local.add(name)
        return
    tool = not _TOOLS.isdisjoint(way) or _text(element, "scope") == "test"
    development = tool or (None if "dependencyManagement" in way else False)
    version = expand(version, _PROPERTY, values) or ANY
    listing.entries.append(Entry(name, version, True, development, " ".join(way)))
