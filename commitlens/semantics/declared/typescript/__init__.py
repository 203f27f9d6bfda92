"""TypeScript exports what the entry points in package.json lead to."""

from commitlens.semantics.declared.declarations import Language
from commitlens.semantics.declared.typescript.assignable import judge_types
from commitlens.semantics.declared.typescript.modules import Modules
from commitlens.semantics.declared.typescript.reader import read

LANGUAGE = Language(read, Modules, judge_types=judge_types)
