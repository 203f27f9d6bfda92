"""Patterns are compiled on first use, so importing a module does not show that they are valid."""

import pkgutil
import re
from importlib import import_module

import pytest

import commitlens
from commitlens.regex import lazy_regex


def test_a_pattern_is_compiled_only_when_used() -> None:
    broken = lazy_regex("(")
    assert broken.pattern == "("
    with pytest.raises(re.error):
        broken.match("")
    assert lazy_regex("a", re.IGNORECASE).findall("aA") == ["a", "A"]


def test_every_lazy_pattern_compiles() -> None:
    names = (module.name for module in pkgutil.walk_packages(commitlens.__path__, "commitlens."))
    modules = [import_module(name) for name in names if not name.endswith("__main__")]
    lazy = type(lazy_regex(""))
    patterns = [value for m in modules for value in vars(m).values() if isinstance(value, lazy)]
    assert patterns
    assert all(pattern.groups >= 0 for pattern in patterns)
