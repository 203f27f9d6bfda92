"""What is known of Rust's standard library."""

import re

PRIMITIVE = r"[iu](?:8|16|32|64|128|size)|f32|f64|bool|char|str"
#: Traits, each with all its supertraits.
TRAITS = {
    name: set(supertraits.split())
    for name, supertraits in {
        "Copy": "Clone Sized", "Clone": "Sized", "Default": "Sized", "Eq": "PartialEq",
        "Ord": "Eq PartialOrd PartialEq", "PartialOrd": "PartialEq", "Error": "Debug Display",
        "Any": "'static", "ExactSizeIterator": "Iterator IntoIterator",
        "DoubleEndedIterator": "Iterator IntoIterator", "Iterator": "IntoIterator",
        "Display": "ToString", "Debug": "", "Hash": "", "PartialEq": "", "Send": "", "Sync": "",
        "Unpin": "", "Sized": "", "UnwindSafe": "", "RefUnwindSafe": "", "'static": "",
    }.items()
}  # fmt: skip
#: Bounds that imply none of those, apart from what `TRAITS` says.
KNOWN_TRAITS = {
    *TRAITS, "?Sized", "AsRef", "AsMut", "Borrow", "Into", "TryInto", "From", "TryFrom", "FromStr",
    "Fn", "FnMut", "FnOnce", "IntoIterator", "Read", "Seek", "BuildHasher", "Hasher", "Deref",
}  # fmt: skip
#: Inherent methods that a trait of the prelude may replace unnoticed.
PRELUDE_METHOD = r"as_mut|as_ref|clone|cmp|default|eq|from|into(?:_iter)?|next|to_owned|to_string"
#: Supertraits that rule out `dyn Trait`.
NOT_DYN = {"Sized", "Hash", "PartialEq", "From", "Into", "FromStr"}
#: For each auto trait, the types whose holder lacks it.
AUTO_TRAITS = {
    "Send": r"\*const|\*mut|\b(?:Rc|NonNull|MutexGuard)\b",
    "Sync": r"\*const|\*mut|\b(?:Rc|NonNull|Cell|RefCell|UnsafeCell)\b",
    "Unpin": r"\bPhantomPinned\b",
    "UnwindSafe": r"&mut\b|(?:&|Rc<|Arc<)[\w:]{0,40}Cell\b",
    "RefUnwindSafe": r"\b(?:Cell|RefCell|UnsafeCell)\b",
}
#: Aliases, each with its parameters and what it stands for.
ALIASES = {
    "std::io::Result": (["T"], "Result<T, std::io::Error>"),
    "std::fmt::Result": ([], "Result<(), std::fmt::Error>"),
}
#: Names that the library has in more than one module, for different things.
_AMBIGUOUS = (
    r"Error|Result|Write|Iter\w*|IntoIter|Drain|Entry|\w+Entry|Keys|Values|Ordering|Weak|Bytes"
    r"|Lines|Split|Chain|Take|Builder|Receiver|Sender|Range|c_\w+"
)


def short(path: str) -> str:
    """Return one spelling for a path that leads out of the repository."""
    crate, *inside = path.split("::")
    if crate not in ("std", "core", "alloc") or not inside:
        return path
    if inside == ["result", "Result"] or not re.fullmatch(_AMBIGUOUS, inside[-1]):
        return inside[-1]
    return "::".join(["std", *(["ffi", inside[-1]] if inside[-1][:2] == "c_" else inside)])


def implied(bounds: set[str]) -> set[str]:
    """Return `bounds` with the supertraits of those from the standard library."""
    found = set(bounds)
    for bound in bounds:
        name, bracket, rest = bound.removeprefix("std::error::").partition("(")
        found |= TRAITS.get(name.partition("<Item")[0], set())
        if name in ("Fn", "FnMut"):
            found |= {f"FnMut{bracket}{rest}", f"FnOnce{bracket}{rest}"}
    return found
