"""rustdoc's JSON, which tells what the compiler makes of a crate; Rust 1.95 will do.

The compiler resolves the names, expands the macros and infers the auto traits. The rules here are
a model of the kinds of break that cargo-semver-checks reports, which reads the same JSON, and they
also compare types and bounds. Only a crate without required dependencies can be judged. It is built
with no features, with the default ones, and with all, as far as they need no dependency. Of a
sub-crate that does not build, only the name and the features are compared.
"""

import json
import os
import re
import subprocess
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.judges.errors import CannotJudgeError
from commitlens.model import ApiChange

Json = dict[str, Any]
_UNSTABLE = (
    r"_|unstable|nightly|bench|no_std|rustc-dep|specialization|may_dangle|pattern|.*max_level"
)
_CHOSEN = "a type that the caller chooses"
_INTERNAL_TRAITS = ("Freeze", "UnsafeUnpin", "StructuralPartialEq", "TrivialClone", "Drop")
#: The supertraits that a new bound may only repeat.
_IMPLIED = {
    "Copy": "Clone", "Eq": "PartialEq", "Ord": "Eq PartialOrd PartialEq", "PartialOrd": "PartialEq",
    "Error": "Debug Display", "Fn": "FnMut FnOnce", "FnMut": "FnOnce", "Iterator": "IntoIterator",
}  # fmt: skip


class _Type(NamedTuple):
    #: All that it is called. With none, it may be any type.
    names: frozenset[str]
    arguments: tuple["_Type", ...] = ()

    def serves(self, old: "_Type") -> bool:
        """Whether this type may be `old`, or be chosen to be it."""
        if not (self.names and old.names) or _CHOSEN in self.names:
            return True
        pairs = zip(self.arguments, old.arguments, strict=False)
        return bool(self.names & old.names) and all(new.serves(was) for new, was in pairs)


class _Signature(NamedTuple):
    type: _Type
    #: Each is a type parameter's place and a trait.
    bounds: frozenset[tuple[str, str]]

    def serves(self, old: "_Signature") -> bool:
        given = {
            (on, n) for on, name in old.bounds for n in [name, *_IMPLIED.get(name, "").split()]
        }
        # A bound that replaces one on another type, as `Into` does `From`, may mean the same.
        is_moved = any(name.endswith("From") for _, name in old.bounds - self.bounds)
        known = {on for on, _ in old.bounds}
        added = {on for on, _ in self.bounds - given if on in known}
        return self.type.serves(old.type) and (is_moved or not added)


class _Scope(NamedTuple):
    """The type parameters of an item and of its owner, by name."""

    types: dict[str, _Type]
    bounds: frozenset[tuple[str, str]]
    #: Their places, which stay the same if they are renamed.
    labels: dict[str, str]


def _arguments(path: Json) -> list[Json]:
    listed = (path.get("args") or {}).get("angle_bracketed", {}).get("args", [])
    return [
        each.get("type")
        or ({"generic": each["const"]["expr"]} if "const" in each else {"infer": 0})
        for each in listed
        if "lifetime" not in each
    ]


def _named(name: str, *arguments: _Type) -> _Type:
    return _Type(frozenset({name}), arguments)


def breaks(old: Path, new: Path) -> list[str]:
    before, after = _packages(old), _packages(new)
    if not before:
        raise CannotJudgeError("no library")
    found = before.keys() - after.keys()
    for name, was in before.items():
        now = after.get(name)
        found |= _lost_features(was, now)
        failures = []
        builds = dict.fromkeys(
            (was.buildable(chosen), now.buildable(chosen) if now else ())
            for chosen in (was.features.keys() & (now or was).features.keys(), ["default"], [])
        )
        for had, has in builds:
            try:
                found |= _broken(
                    _Api(_document(was, had)), _Api(_document(now, has) if now else None)
                )
            except CannotJudgeError as error:
                failures.append(error)
        if len(failures) == len(builds) and name == next(iter(before)):
            raise failures[0]
    return sorted(found)


def _broken(before: "_Api", after: "_Api") -> set[str]:
    lost = {path for path, _ in before.promises - after.promises}
    gained = {
        path
        for path, demand in after.demands - before.demands
        if (
            (path.rpartition(".")[0], "exhaustive") in before.promises & after.promises
            if demand == "required"
            else (path, "exists") in before.promises
        )
    }
    changed = {
        path
        for path, signatures in before.signatures.items()
        for old in signatures
        if not any(new.serves(old) for new in after.signatures.get(path, [old]))
    }
    paths = lost | gained | changed
    # What went with its owner is not counted again.
    return {p.rpartition("::")[2] for p in paths if not _has_gone_owner(p, before, after)}


def _lost_features(old: "_Package", new: "_Package | None") -> set[str]:
    """Return the features that are gone, or that no longer turn on another."""
    public = {name for name in old.features if name[0] != "_"}
    return {
        name
        for name in public
        if not new
        or name not in new.features
        or (old.enabled([name]) - new.enabled([name])) & (public - old.optional)
    }


def covers(change: ApiChange) -> bool:
    return change.name != "rust-version"


def _has_gone_owner(path: str, before: "_Api", after: "_Api") -> bool:
    owners = ((path[: match.start()], "exists") for match in re.finditer(r"\.", path))
    return any(owner in before.promises and owner not in after.promises for owner in owners)


class _Api:
    """What one version promises and demands, by path."""

    def __init__(self, crate: Json | None) -> None:
        self.promises: set[tuple[str, str]] = set()
        self.demands: set[tuple[str, str]] = set()
        self.signatures: dict[str, list[_Signature]] = {}
        if crate:
            self._index: Json = crate["index"]
            self._paths: Json = crate["paths"]
            self._uses = [use for item in self._index.values() if (use := item["inner"].get("use"))]
            self._module("", self._index[str(crate["root"])], ())

    def _items(self, ids: list[int | None]) -> Iterator[Json]:
        return (self._index[str(id)] for id in ids if str(id) in self._index)

    def _module(self, path: str, module: Json, above: tuple[int, ...]) -> None:
        ((_, inner),) = module["inner"].items()
        above = (*above, module["id"])
        for item in self._items(inner.get("items") or inner.get("variants") or []):
            use = item["inner"].get("use")
            name = f"{path}::{use['name'] if use else item['name']}"
            target = next(self._items([use["id"]]), None) if use else item
            if use and use["is_glob"]:
                if target and target["id"] not in above:
                    self._module(path, target, above)
            elif not target:
                self.promises.add((name, "exists"))
            elif "module" in target["inner"] and target["id"] not in above:
                self.promises.add((name, "exists"))
                self._module(name, target, above)
            elif target["name"]:
                self._item(name + "!" * ("macro" in target["inner"]), target)

    def _item(self, path: str, item: Json, scope: _Scope | None = None) -> None:
        ((kind, inner),) = item["inner"].items()
        promises, demands = ["exists"], []
        scope = scope or _Scope({}, frozenset(), {})
        if kind == "function":
            promises.append(f"{len(inner['sig']['inputs'])} parameters")
            promises += ["const"] * inner["header"]["is_const"]
            demands += ["async"] * inner["header"]["is_async"]
            demands += ["unsafe"] * inner["header"]["is_unsafe"]
            types = [inner["sig"]["output"], *(type for _, type in inner["sig"]["inputs"])]
            self._sign(path, types, self._within(scope, inner["generics"], "f"))
        elif kind in ("struct", "enum", "union", "variant", "trait", "type_alias"):
            scope = self._within(scope, inner["generics"]) if "generics" in inner else scope
            self._sign(path, [inner.get("type")], scope)
            if kind == "trait":
                promises += self._trait(path, inner, scope)
            elif kind != "type_alias":
                promises += self._fields(path, item, inner, scope)
                self._impls(path, item["id"], inner.get("impls", []))
        elif kind in ("struct_field", "constant", "assoc_const", "static"):
            promises += ["constant"] * (kind == "constant")
            self._sign(path, [inner.get("type", inner)], scope._replace(bounds=frozenset()))
        if kind in ("struct", "enum", "union", "trait", "type_alias"):
            for each in inner["generics"]["params"]:
                ((sort, details),) = each["kind"].items()
                if not details.get("default"):
                    demands.append(f"{sort} {sum(d.startswith(sort) for d in demands)}")
                    promises.append(demands[-1])
        self.promises |= {(path, each) for each in promises}
        self.demands |= {(path, each) for each in demands}

    def _fields(self, path: str, item: Json, inner: Json, scope: _Scope) -> list[str]:
        form = inner.get("kind", {"plain": inner})
        details = next(iter(form.values())) if isinstance(form, dict) else []
        if isinstance(details, dict):
            ids = details.get("fields") or details.get("variants") or []
            is_partial = details.get("has_stripped_fields") or details.get("has_stripped_variants")
        else:
            ids, is_partial = details, None in details
        for member in self._items(ids):
            self._item(f"{path}.{member['name']}", member, scope._replace(bounds=frozenset()))
            self.demands.add((f"{path}.{member['name']}", "required"))
        if is_partial or "non_exhaustive" in item["attrs"]:
            return []
        return ["exhaustive", form if isinstance(form, str) else next(iter(form))]

    def _impls(self, path: str, owner: int, ids: list[int | None], name: str | None = None) -> None:
        """Add the implementations that belong to a type, or with `name` to a trait."""
        for impl in (item["inner"]["impl"] for item in self._items(ids)):
            target = impl["for"].get("borrowed_ref", {}).get("type", impl["for"])
            target = target.get("resolved_path", {})
            trait = impl["trait"] or {}
            is_own = target.get("id") == owner or not (
                str(target.get("id")) in self._index
                or (name is None and self._paths.get(str(trait.get("id")), {}).get("crate_id") == 0)
            )
            if impl["blanket_impl"] or impl["is_negative"] or (trait and not is_own):
                continue
            places = [each.get("generic") for each in _arguments(target)]
            scope = self._within(_Scope({}, frozenset(), {}), impl["generics"], "i", places)
            scope.types["Self"] = self._type(impl["for"], scope.types)
            if not trait:
                for member in self._items(impl["items"]):
                    self._item(f"{path}.{member['name']}", member, scope)
            elif (last := trait["path"].rpartition("::")[2]) not in _INTERNAL_TRAITS:
                key = f"{path}.impl({last if name is None else name})"
                self.promises.add((key, "exists"))
                members = sorted(self._items(impl["items"]), key=lambda each: each["name"])
                types = [
                    m["inner"]["assoc_type"]["type"] for m in members if "assoc_type" in m["inner"]
                ]
                if not impl["is_synthetic"]:
                    self._sign(key, [impl["for"], {"resolved_path": trait}, *types], scope)

    def _sign(self, path: str, types: list[Json | None], scope: _Scope) -> None:
        type = _named("", *(self._type(each, scope.types) for each in types))
        self.signatures.setdefault(path, []).append(_Signature(type, scope.bounds))

    def _within(
        self, outer: _Scope, generics: Json, level: str = "", places: Sequence[str | None] = ()
    ) -> _Scope:
        """Return `outer` with these type parameters. `places` has the arguments of `Self`."""
        own = [each for each in generics["params"] if "lifetime" not in each["kind"]]
        types, labels, bounded = dict(outer.types), dict(outer.labels), []
        for at, each in enumerate(own):
            name = each["name"]
            labels[name] = f"#{places.index(name)}" if name in places else f"#{level}{at}"
            types[name] = _named(_CHOSEN if level and name not in places else labels[name])
            bounded.append((name, each["kind"].get("type", {}).get("bounds", [])))
        for clause in (each.get("bound_predicate") for each in generics["where_predicates"]):
            bounded += [(clause["type"].get("generic"), clause["bounds"])] if clause else []
        bounds = {(labels[each["name"]], "Sized") for each in own}
        for name, listed in (each for each in bounded if each[0] in labels):
            for bound in (each["trait_bound"] for each in listed if "trait_bound" in each):
                pair = labels[name], bound["trait"]["path"].rpartition("::")[2]
                bounds = bounds - {pair} if bound["modifier"] == "maybe" else bounds | {pair}
        bounds |= {(label, "exists") for label in labels.values()}
        return _Scope(types, outer.bounds | bounds, labels)

    def _type(self, type: Json | None, scope: dict[str, _Type]) -> _Type:
        """Return a type without its lifetimes, with the crate's aliases replaced."""
        ((kind, inner),) = (type or {"tuple": []}).items()
        if kind == "primitive":
            return _named(inner)
        if kind == "generic":
            return scope.get(inner, _named(inner))
        if kind in ("tuple", "slice"):
            parts = inner if kind == "tuple" else [inner]
            return _named(f"{kind} {len(parts)}", *(self._type(each, scope) for each in parts))
        if kind in ("borrowed_ref", "raw_pointer"):
            return _named(f"{kind} {inner['is_mutable']}", self._type(inner["type"], scope))
        if kind == "array":
            length = _Type(frozenset([inner["len"]] * inner["len"].isdigit()))
            return _named(kind, self._type(inner["type"], scope), length)
        if kind == "dyn_trait":
            return _Type(frozenset(t["trait"]["path"].rpartition("::")[2] for t in inner["traits"]))
        if kind != "resolved_path":
            return _Type(frozenset())
        arguments = tuple(self._type(each, scope) for each in _arguments(inner))
        if alias := self._index.get(str(inner["id"]), {"inner": {}})["inner"].get("type_alias"):
            names = (p["name"] for p in alias["generics"]["params"] if "lifetime" not in p["kind"])
            given = {name: _Type(frozenset()) for name in names}
            return self._type(alias["type"], given | dict(zip(given, arguments, strict=False)))
        known = self._paths.get(str(inner["id"]), {"kind": "", "path": inner["path"].split("::")})
        exported = [use["name"] for use in self._uses if use["id"] == inner["id"]]
        is_alias = known["kind"] == "type_alias"
        return _Type(frozenset([] if is_alias else [known["path"][-1], *exported]), arguments)

    def _trait(self, path: str, inner: Json, scope: _Scope) -> list[str]:
        self._impls(path, -1, inner["implementations"], "")
        bounds = [each["trait_bound"]["trait"] for each in inner["bounds"] if "trait_bound" in each]
        names = [each["path"].rpartition("::")[2] for each in bounds]
        is_open = not any("Seal" in name for name in names)
        for member in self._items(inner["items"]):
            self._item(f"{path}.{member['name']}", member, scope)
            ((kind, details),) = member["inner"].items()
            default = {"function": "has_body", "assoc_const": "value"}.get(kind, "type")
            if not details[default]:
                self.demands.add((f"{path}.{member['name']}", "required"))
        if is_open:
            self.demands |= {(path, name) for name in [*names, *["unsafe"] * inner["is_unsafe"]]}
        promises = [name for name in names if "Seal" not in name]
        return promises + ["exhaustive"] * is_open + ["dyn"] * inner["is_dyn_compatible"]


class _Package:
    """A library's manifest."""

    def __init__(self, folder: Path, manifest: Json) -> None:
        self.folder, self.settings = folder, manifest["package"]
        self.root = manifest.get("lib", {}).get("path", "src/lib.rs")
        self.name = manifest.get("lib", {}).get("name", self.settings["name"].replace("-", "_"))
        self.optional = {
            name
            for target in (manifest, *manifest.get("target", {}).values())
            for name, dependency in target.get("dependencies", {}).items()
            if isinstance(dependency, dict) and dependency.get("optional")
        }
        table = manifest.get("features", {})
        implicit = {
            name: [f"dep:{name}"] for name in self.optional if f"'dep:{name}'" not in str(table)
        }
        self.features: dict[str, list[str]] = {"default": []} | implicit | table

    def enabled(self, names: Iterable[str]) -> set[str]:
        """Return these features with those that they turn on."""
        found = set(names)
        while (
            more := {e for name in found for e in self.features[name] if e in self.features} - found
        ):
            found |= more
        return found

    def buildable(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return what these features turn on, apart from what is unstable or needs a dependency."""
        return tuple(
            name
            for name in sorted(self.enabled(n for n in names if not re.match(_UNSTABLE, n)))
            if not any(e.startswith("dep:") for n in self.enabled([name]) for e in self.features[n])
        )


def _packages(top: Path) -> dict[str, _Package]:
    """Return the libraries that are published, and that at the top, by name. That is first."""
    found = {}
    for path in sorted(top.rglob("Cargo.toml"), key=lambda each: (len(each.parts), each)):
        try:
            package = _Package(path.parent, tomllib.loads(path.read_text()))
        except (KeyError, tomllib.TOMLDecodeError):
            continue
        is_published = path.parent == top or package.settings.get("publish") not in (False, [])
        is_test = {"tests", "examples", "benches", "fuzz"} & set(path.relative_to(top).parts)
        if is_published and not is_test and (path.parent / package.root).is_file():
            found[package.settings["name"]] = package
    return found


def _document(package: _Package, features: Iterable[str]) -> Json:
    edition = package.settings.get("edition", "2015")
    command = [
        "rustdoc", package.root, f"--crate-name={package.name}", "--crate-type=lib",
        f"--edition={edition if isinstance(edition, str) else '2021'}", "--cap-lints=allow",
        "-Zunstable-options", "--output-format=json", "--out-dir=.",
        *(f'--cfg=feature="{name}"' for name in features),
    ]  # fmt: skip
    version = str(package.settings.get("version"))
    environment = os.environ | {"RUSTC_BOOTSTRAP": "1", "CARGO_PKG_VERSION": version}
    done = subprocess.run(
        command, cwd=package.folder, env=environment, capture_output=True, text=True
    )
    if done.returncode:
        raise CannotJudgeError(done.stderr.partition("\n")[0][:100])
    found: Json = json.loads((package.folder / f"{package.name}.json").read_text())
    return found
