"""Whether the definitions found in a diff are the right ones.

    python benchmarks/definitions.py --known MXNET IBIS    the known answers, from these clones
    python benchmarks/definitions.py CLONE...              against Python's own `ast`

A file agrees with `ast` if both name the same definitions as added, removed and changed, and
none that is marked cosmetic has another syntax tree. A rename, or a move to another scope, counts
as a removal and an addition. The order of definitions is not compared.
"""

import argparse
import ast
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from commitlens.classify.files import Classifier
from commitlens.config import Config
from commitlens.git.changes import with_patches
from commitlens.git.clone import Clone
from commitlens.git.trees import Blobs
from commitlens.model import Definition, FileChange
from commitlens.semantics.cosmetic import is_cosmetic
from commitlens.semantics.definitions import definitions_by_path
from commitlens.semantics.grammars import read_sides

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
#: For each commit, whether the change to each definition is cosmetic.
KNOWN = {
    "213ab09": {
        "NNVM_REGISTER_OP(reshape_like)": True,
        "NNVM_REGISTER_OP(Cast)": False,
        "NNVM_REGISTER_OP(_backward_cast)": False,
    },
    "87f8200cd": {
        "Backend.read_json": True,
        "Backend.read_csv": True,
        "Backend.read_geo": True,
        "Backend.read_parquet": False,
        "Backend.read_delta": False,
        "Backend.read_xlsx": False,
    },
}


def changed_files(clone: Path, tip: str, count: int) -> Iterator[tuple[str, FileChange, Blobs]]:
    repo, classifier = Clone(clone), Classifier(Config())
    commits = repo.history.walk([repo.resolve(tip)], "--no-merges", f"-n{count}")
    reader = repo
    for commit in with_patches(repo, commits):
        for file in commit.files or ():
            classifier.classify(file)
            yield commit.id, file, reader.read


def known_answers(clones: list[Path]) -> bool:
    right = True
    for clone, (id, expected) in zip(clones, KNOWN.items(), strict=True):
        found = {
            definition.name: definition.cosmetic
            for _, file, blobs in changed_files(clone, id, 1)
            for definition in definitions_by_path([file], blobs).get(file.path) or ()
            if definition.change == "modified" and not definition.guessed
        }
        print(id, "right" if found == expected else f"wrong: {found}")
        right &= found == expected
    return right


def scope(node: ast.AST) -> Iterator[ast.AST]:
    """The definitions directly in `node`, also those under an `if` or a `try`."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, DEFINITIONS):
            yield child
        elif not isinstance(child, ast.expr):
            yield from scope(child)


def rows(node: ast.AST) -> set[int]:
    first = min(each.lineno for each in (node, *node.decorator_list))
    return set(range(first - 1, node.end_lineno))


def dump(node: object, skip: list[ast.AST]) -> object:
    """A syntax tree without docstrings, and without the nodes in `skip`."""
    if isinstance(node, list):
        return [dump(each, skip) for each in node if each not in skip]
    if not isinstance(node, ast.AST):
        return repr(node)
    if isinstance(node, (*DEFINITIONS, ast.Module)) and ast.get_docstring(node) is not None:
        skip = [*skip, node.body[0]]
    return type(node).__name__, [dump(value, skip) for _, value in ast.iter_fields(node)]


def outline(tree: ast.Module, source: bytes) -> dict[str, list[tuple[list[bytes], ast.AST]]]:
    """For each qualified name, the own lines and the node of every definition of it."""
    lines, found, todo = source.split(b"\n"), defaultdict(list), [("", tree)]
    for prefix, parent in todo:
        for node in scope(parent):
            own = rows(node)
            if isinstance(node, ast.ClassDef):
                todo.append((f"{prefix}{node.name}.", node))
                own = {r for r in own.difference(*map(rows, scope(node))) if lines[r].strip()}
            found[prefix + node.name].append(([lines[row] for row in sorted(own)], node))
    return found


def agrees(found: list[Definition], old: dict, new: dict) -> bool:
    def texts(side, name):
        return sorted(lines for lines, _ in side.get(name, ()))

    def trees(side, name):
        nodes = [node for _, node in side.get(name, ())]
        return [dump(n, list(scope(n)) if isinstance(n, ast.ClassDef) else []) for n in nodes]

    def change(name):
        return "added" if name not in old else "removed" if name not in new else "modified"

    expected = {(n, change(n)) for n in {*old, *new} if texts(old, n) != texts(new, n)}
    said = set()
    for each in found:
        if each.old_name:
            # A class takes its members with it.
            for side, top in ((old, each.old_name), (new, each.name)):
                said |= {(n, change(n)) for n in side if f"{n}.".startswith(f"{top}.")} & expected
                said.add((top, change(top)))
        elif each.change != "moved":
            several = max(len(old.get(each.name, ())), len(new.get(each.name, ()))) > 1
            said.add((each.name, change(each.name) if several else each.change))
            if each.cosmetic and not several and trees(old, each.name) != trees(new, each.name):
                return False
    return said == expected


def against_ast(clone: Path, count: int, verbose: bool) -> None:
    counts = Counter()
    for id, file, blobs in changed_files(clone, "HEAD", count):
        if file.language != "Python" or not (sides := read_sides(file, blobs)):
            continue
        try:
            trees = [ast.parse(side) for side in sides]
        except SyntaxError:
            counts["that ast refuses"] += 1
            continue
        file.role = "source"
        found = definitions_by_path([file], blobs).get(file.path)
        right = found is not None and agrees(found, *map(outline, trees, sides))
        counts.update({"files": 1, "agree": right})
        if file.status == "modified":
            same, cosmetic = dump(trees[0], []) == dump(trees[1], []), is_cosmetic(file, blobs)
            counts["with the same tree"] += same
            counts["called cosmetic"] += cosmetic
            counts["wrongly"] += cosmetic and not same
        if verbose and not right:
            print(" ", id[:10], file.path)
    listed = ", ".join(f"{number} {what}" for what, number in counts.items())
    print(f"{clone.name}: {counts['agree'] / max(counts['files'], 1):.1%}; {listed}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--known", action="store_true")
    parser.add_argument("--commits", type=int, default=500)
    parser.add_argument("--verbose", action="store_true", help="name the files that disagree")
    options = parser.parse_args()
    if options.known:
        sys.exit(not known_answers(options.clones))
    warnings.simplefilter("ignore")
    for clone in options.clones:
        against_ast(clone, options.commits, options.verbose)


if __name__ == "__main__":
    main()
