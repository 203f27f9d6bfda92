"""Java exports the public and protected members of public types in exported packages.

A change breaks if compiled callers no longer link (chapter 13 of the Java Language Specification),
or if their source no longer compiles.
"""

from commitlens.semantics.declared.declarations import Language
from commitlens.semantics.declared.java.erasure import judge_types
from commitlens.semantics.declared.java.packages import Packages
from commitlens.semantics.declared.java.reader import read

LANGUAGE = Language(read, Packages, judge_types=judge_types, is_nominal=True)
