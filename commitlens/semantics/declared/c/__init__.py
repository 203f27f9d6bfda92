"""C and C++ export what their public headers declare.

Headers are read token by token, as no grammar can parse them before their macros are expanded.
"""

from commitlens.semantics.declared.c.conversions import judge_types
from commitlens.semantics.declared.c.layout import needs_layout
from commitlens.semantics.declared.c.scope import Headers, repeats
from commitlens.semantics.declared.c.statements import read
from commitlens.semantics.declared.declarations import Language

LANGUAGE = Language(
    read,
    Headers,
    judge_types=judge_types,
    is_nominal=True,
    needs_layout=needs_layout,
    repeats=repeats,
)
