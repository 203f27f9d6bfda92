"""rustdoc's JSON, which tells what the compiler makes of a crate; Rust 1.95 will do.

The compiler resolves the names, expands the macros and infers the auto traits. The rules here are
a model of the kinds of break that cargo-semver-checks reports, which reads the same JSON; like it,
they do not compare types. Only a crate without required dependencies can be judged, with those of
its features that need none.
"""

import json
import os
import re
import subprocess
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.judges.errors import CannotJudgeError
from commitlens.model import ApiChange

Json = dict[str, Any]
_UNSTABLE = (
    r"_|unstable|nightly|bench|no_std|rustc-dep|specialization|may_dangle|pattern|.*max_level"
)
_INTERNAL_TRAITS = ("Freeze", "UnsafeUnpin", "StructuralPartialEq", "TrivialClone", "Drop")


def breaks(old: Path, new: Path) -> list[str]:
    before, after = _Api(old), _Api(new)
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
    paths = lost | gained
    # What went with its owner is not counted again.
    return sorted({p.rpartition("::")[2] for p in paths if not _has_gone_owner(p, before, after)})


def covers(change: ApiChange) -> bool:
    return change.name != "rust-version"


def _has_gone_owner(path: str, before: "_Api", after: "_Api") -> bool:
    owners = ((path[: match.start()], "exists") for match in re.finditer(r"\.", path))
    return any(owner in before.promises and owner not in after.promises for owner in owners)


class _Api:
    """What one version promises and demands, by path."""

    def __init__(self, folder: Path) -> None:
        self.promises: set[tuple[str, str]] = set()
        self.demands: set[tuple[str, str]] = set()
        try:
            manifest = tomllib.loads((folder / "Cargo.toml").read_text())
            crate = _document(folder, manifest)
        except (OSError, KeyError, tomllib.TOMLDecodeError) as error:
            raise CannotJudgeError(repr(error)) from error
        features = set(manifest.get("features", ())) - {"default"}
        features |= set(manifest.get("dependencies", ())) - set(
            re.findall(r"dep:([\w-]+)", str(manifest))
        )
        self.promises |= {(f"features::{name}", "exists") for name in features if name[0] != "_"}
        self._index: Json = crate["index"]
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

    def _item(self, path: str, item: Json) -> None:
        ((kind, inner),) = item["inner"].items()
        promises, demands = ["exists"], []
        if kind == "function":
            promises.append(f"{len(inner['sig']['inputs'])} parameters")
            promises += ["const"] * inner["header"]["is_const"]
            demands += ["unsafe"] * inner["header"]["is_unsafe"]
        elif kind in ("struct", "enum", "union", "variant"):
            promises += self._fields(path, item, inner)
            self._impls(path, item["id"], inner.get("impls", []))
        elif kind == "trait":
            promises += self._trait(path, inner)
        if kind in ("struct", "enum", "union", "trait", "type_alias"):
            for each in inner["generics"]["params"]:
                ((sort, details),) = each["kind"].items()
                if not details.get("default"):
                    demands.append(f"{sort} {sum(d.startswith(sort) for d in demands)}")
                    promises.append(demands[-1])
        self.promises |= {(path, each) for each in promises}
        self.demands |= {(path, each) for each in demands}

    def _fields(self, path: str, item: Json, inner: Json) -> list[str]:
        form = inner.get("kind", {"plain": inner})
        details = next(iter(form.values())) if isinstance(form, dict) else []
        if isinstance(details, dict):
            ids = details.get("fields") or details.get("variants") or []
            is_partial = details.get("has_stripped_fields") or details.get("has_stripped_variants")
        else:
            ids, is_partial = details, None in details
        for member in self._items(ids):
            self._item(f"{path}.{member['name']}", member)
            self.demands.add((f"{path}.{member['name']}", "required"))
        if is_partial or "non_exhaustive" in item["attrs"]:
            return []
        return ["exhaustive", form if isinstance(form, str) else next(iter(form))]

    def _impls(self, path: str, owner: int, ids: list[int | None]) -> None:
        for impl in (item["inner"]["impl"] for item in self._items(ids)):
            if not impl["trait"]:
                for member in self._items(impl["items"]):
                    self._item(f"{path}.{member['name']}", member)
            elif not impl["blanket_impl"] and not impl["is_negative"]:
                trait = impl["trait"]["path"].rpartition("::")[2]
                target = impl["for"].get("borrowed_ref", {}).get("type", impl["for"])
                is_own = target.get("resolved_path", {}).get("id") == owner
                if trait not in _INTERNAL_TRAITS and is_own:
                    self.promises.add((f"{path}.impl({trait})", "exists"))

    def _trait(self, path: str, inner: Json) -> list[str]:
        bounds = [each["trait_bound"]["trait"] for each in inner["bounds"] if "trait_bound" in each]
        names = [each["path"].rpartition("::")[2] for each in bounds]
        is_open = not any("Seal" in name for name in names)
        for member in self._items(inner["items"]):
            self._item(f"{path}.{member['name']}", member)
            ((kind, details),) = member["inner"].items()
            default = {"function": "has_body", "assoc_const": "value"}.get(kind, "type")
            if not details[default]:
                self.demands.add((f"{path}.{member['name']}", "required"))
        if is_open:
            self.demands |= {(path, name) for name in [*names, *["unsafe"] * inner["is_unsafe"]]}
        promises = [name for name in names if "Seal" not in name]
        return promises + ["exhaustive"] * is_open + ["dyn"] * inner["is_dyn_compatible"]


def _document(folder: Path, manifest: Json) -> Json:
    table = manifest.get("features", {})

    def is_alone(name: str, depth: int = 0) -> bool:
        entries = (entry for entry in table.get(name, ()) if "/" not in entry)
        return name in table and depth < 9 and all(is_alone(each, depth + 1) for each in entries)

    features = [name for name in table if is_alone(name) and not re.match(_UNSTABLE, name)]
    package = manifest["package"]
    command = [
        "rustdoc", manifest.get("lib", {}).get("path", "src/lib.rs"), "--crate-name=judged",
        "--crate-type=lib", f"--edition={package.get('edition', '2015')}", "--cap-lints=allow",
        "-Zunstable-options", "--output-format=json", "--out-dir=.",
        *(f'--cfg=feature="{name}"' for name in features),
    ]  # fmt: skip
    environment = os.environ | {"RUSTC_BOOTSTRAP": "1", "CARGO_PKG_VERSION": package["version"]}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise CannotJudgeError(done.stderr.partition("\n")[0][:100])
    found: Json = json.loads((folder / "judged.json").read_text())
    return found
