"""Readers for Gradle's build scripts, version catalogs and properties."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from commitlens.regex import lazy_regex
from commitlens.semantics.dependencies.listing import ANY, Entry, FindManifest, Listing
from commitlens.semantics.dependencies.maven import version_properties
from commitlens.semantics.dependencies.syntax import expand, load_toml

_STRING_OR_COMMENT = lazy_regex(
    r"""("(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)|//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"""
)
_VALUE = r"""("[^"\n]*+"|'[^'\n]*+'|[A-Za-z_][\w.]*+)"""
_ASSIGNMENT = lazy_regex(
    r"""\b(\w++)(?:["']\]|: *+String(?= *+=))?\s*+(?:[=:]|by extra\()\s*+["']([^"'\n]*+)["']"""
)
_VARIABLE = lazy_regex(r"\$\{(?:\w++\.)*+(\w++)\}|\$(?:\w++\.(?=[A-Za-z]))*+(\w++)")
_COORDINATES = lazy_regex(
    r"""["']([A-Za-z][\w.-]*+:[A-Za-z][\w.${}-]*+)(?::([^"':@\n]*+)[^"'\n]*+)?["']"""
    r"(?: *+\+ *+([\w.]++))?"
)
_NAMED = lazy_regex(
    rf"\bgroup *+[:=] *+{_VALUE},\s*+name *+[:=] *+{_VALUE}(?:,\s*+version *+[:=] *+{_VALUE})?"
)
_PLUGIN = lazy_regex(rf"\b(id|kotlin)[ (]++{_VALUE}\)?[ .]++version[ (]++{_VALUE}")
_CONFIGURATION = lazy_regex(
    r"(?i)\w*(?:implementation|api|compile|runtime|classpath|processor|kapt|ksp|provided)(?:only)?"
)
_FOR_DEVELOPERS = lazy_regex(r"(?i)test|classpath|processor|kapt|ksp|debug|jmh|lint|checkstyle")


def read_build_script(text: str, _: FindManifest) -> Listing:
    """Read literal coordinates and plugins in Groovy or Kotlin, with the script's own variables."""
    code = _STRING_OR_COMMENT.sub(lambda match: match[1] or "", text)
    values = dict(_ASSIGNMENT.findall(code))
    used = {match[1] or match[2] for match in _VARIABLE.finditer(code)}

    def value(written: str | None) -> str:
        """Return what a quoted string or a variable holds."""
        if written and written[0] not in "\"'":
            used.add(written.rpartition(".")[2])
            written = f"${{{written}}}"
        return expand((written or "").strip("\"'"), _VARIABLE, values)

    listing = Listing()
    found = [
        (m, value(f'"{m[1]}"'), value(f'"{m[2] or ""}"') + value(m[3]))
        for m in _COORDINATES.finditer(code)
    ]
    found += [(m, f"{value(m[1])}:{value(m[2])}", value(m[3])) for m in _NAMED.finditer(code)]
    for match, name, version in found:
        configuration = _configuration(code, match.start())
        known = _CONFIGURATION.fullmatch(configuration)
        if known or re.match(r"[\d$\[]", version):
            development = bool(_FOR_DEVELOPERS.search(configuration)) or (False if known else None)
            listing.entries.append(Entry(name, version or ANY, True, development, configuration))
    for function, plugin, version in _PLUGIN.findall(code):
        name = "org.jetbrains.kotlin." * (function == "kotlin") + value(plugin)
        listing.entries.append(Entry(name, value(version), True, True, "plugins"))
    listing.entries += version_properties({k: v for k, v in values.items() if k not in used})
    return listing.keeping_rest(text)


def _configuration(code: str, place: int) -> str:
    """Return the first word of the statement at `place`, such as `testImplementation`."""
    before = code[max(place - 200, 0) : place].rstrip()
    word = re.search(r"\w++", re.split(r"[\n;{]", before)[-1])
    return word[0] if word else ""


def read_properties(text: str, _: FindManifest) -> Listing:
    """Read the versions in gradle.properties, each under its property's name."""
    values = dict(re.findall(r"(?m)^ *+([\w.-]++) *+[=:] *+(\S++)", text))
    return Listing(version_properties(values)).keeping_rest(text)


def read_catalog(text: str, _: FindManifest) -> Listing:
    """Read a version catalog: libraries, plugins, and the versions that neither refers to."""
    data = load_toml(text)
    versions = {name: _version(value) for name, value in data.get("versions", {}).items()}
    listing, unused = Listing(rest=data.get("bundles")), dict(versions)
    for table, development in (("libraries", None), ("plugins", True)):
        for alias, name, version in _catalog_table(data.get(table, {})):
            if isinstance(version, dict) and (ref := version.get("ref")):
                unused.pop(ref, None)
                version = versions.get(ref, ref)
            listing.entries.append(Entry(name, _version(version), True, development, alias))
    listing.entries += [Entry(name, version, None, None) for name, version in unused.items()]
    return listing


def _catalog_table(table: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """Yield the alias, name and version of each library or plugin."""
    for alias, wanted in table.items():
        if isinstance(wanted, str):
            name, _, version = wanted.rpartition(":")
            versionless = wanted.count(":") == 1 and version[:1].isalpha()
            yield (alias, wanted, ANY) if versionless or not name else (alias, name, version)
        else:
            name = wanted.get("module") or wanted.get("id") or f"{wanted['group']}:{wanted['name']}"
            yield alias, name, wanted.get("version", ANY)


def _version(version: Any) -> Any:
    """Return a plain version, or the most exact part of a rich one."""
    if isinstance(version, dict):
        return version.get("prefer") or version.get("strictly") or version.get("require", ANY)
    return version
