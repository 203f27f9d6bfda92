"""The lines of a file's diff before its first hunk: paths, status, modes and blob ids."""

from commitlens.diff.paths import common_path, header_path, marker_path, quote, unquote
from commitlens.model import FileChange, Status
from commitlens.regex import lazy_regex

_KEYWORD = lazy_regex(
    r"(diff --(?:git|cc|combined)|index|---|\+\+\+|(?:old|new|new file|deleted file) mode|mode"
    r"|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|Binary files|GIT binary patch)(?: |$)"
)
_INDEX = lazy_regex(r"([0-9a-f]{4,64})[0-9a-f,]*?\.\.([0-9a-f]{4,64})(?: +([0-7]{6}))?")
# Nine headers in ten: a file with a plain name that was edited and nothing else.
_EDITED = lazy_regex(
    r"diff --git a/([!#-~]++) b/\1\nindex (?!0++\.)([0-9a-f]{4,64})\.\.(?!0++ )([0-9a-f]{4,64})"
    r" ([0-7]{6})\n--- a/\1\n\+\+\+ b/\1"
)
_ADDED_OR_DELETED = lazy_regex(
    r"diff --git a/([!#-~]++) b/\1\n(?:new file mode ([0-7]{6})\n"
    r"index 0{4,64}\.\.(?!0++\n)([0-9a-f]{4,64})\n--- /dev/null\n\+\+\+ b/\1"
    r"|deleted file mode ([0-7]{6})\n"
    r"index (?!0++\.)([0-9a-f]{4,64})\.\.0{4,64}\n--- a/\1\n\+\+\+ /dev/null)"
)
_COMBINED_MODES = lazy_regex(r"([0-7]{6})(?:,[0-7]{6})++(?:\.\.([0-7]{6}))?")
# For a file that is not there, `diff -N` writes the start of 1970 in the local zone.
_ABSENT = lazy_regex(
    r"\s(?:(?:1970-01-01|1969-12-31) \d\d:\d\d:00"
    r"|(?:Thu Jan +0?1|Wed Dec 31) \d\d:\d\d:00 19(?:70|69)"
    r"|\((?:revision 0|nonexistent)\))"
)
_NULL = "/dev/null"
_EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)
_MAX_WRAPS = 6


def read_header(text: str) -> tuple[FileChange | None, bool]:
    """Return the file of a diff header, None if it is not one; and whether hunks must follow."""
    if usual := _EDITED.fullmatch(text):
        file = FileChange(usual[1], status="modified", binary=False, diff="intact")
        file.old_blob, file.new_blob, file.old_mode, file.new_mode = usual.group(2, 3, 4, 4)
        return file, True
    if whole := _ADDED_OR_DELETED.fullmatch(text):
        file = FileChange(whole[1], binary=False, diff="intact")
        if whole[2]:
            file.status, file.new_mode, file.new_blob = "added", whole[2], whole[3]
        else:
            file.status, file.old_mode, file.old_blob = "deleted", whole[4], whole[5]
        return file, True
    fields = _fields(text)
    combined = fields.get("diff --cc") or fields.get("diff --combined")
    old_path = fields.get("rename from") or fields.get("copy from")
    path = unquote(fields.get("rename to") or fields.get("copy to") or combined or "")
    path = path or header_path(fields.get("diff --git", "")) or _marked_path(fields) or ""
    if path and " \t" in text and (marked := _marked_path(fields)) and marked.rstrip() == path:
        path = marked  # only the tab after it shows that a name ends in a space
    if fields.keys() == {"Binary files"} and not path:
        return _plain_binary(fields["Binary files"]), False
    if not path or len(fields) < 2:
        return None, False

    file = FileChange(path, status="modified", diff="intact")
    file.binary = "Binary files" in fields or "GIT binary patch" in fields
    mode = None
    if index := _INDEX.match(fields.get("index", "")):
        file.old_blob, file.new_blob = (b if b.strip("0") else None for b in index.group(1, 2))
        mode = index[3]
    file.old_mode = fields.get("old mode") or fields.get("deleted file mode") or mode
    file.new_mode = fields.get("new mode") or fields.get("new file mode") or mode
    if modes := _COMBINED_MODES.match(fields.get("mode") or file.old_mode or ""):
        file.old_mode, file.new_mode = (m if m and m.strip("0") else None for m in modes.groups())
    if old_path:
        file.old_path = unquote(old_path)
        file.status = "renamed" if "rename from" in fields else "copied"
    elif (
        "new file mode" in fields
        or fields.get("---", "").startswith("/dev/null")
        or (combined and file.new_blob and not file.old_blob)
    ):
        file.status = "added"
    elif "deleted file mode" in fields or fields.get("+++", "").startswith("/dev/null"):
        file.status = "deleted"
    if file.status in ("added", "deleted"):
        blob = "" if combined else file.new_blob or file.old_blob or ""
        edited = not any(empty.startswith(blob) for empty in _EMPTY_BLOBS)
    else:
        edited = index is not None or fields.get("similarity index", "100%")[:4] != "100%"
    return file, not file.binary and ("---" in fields or edited)


def set_plain_status(file: FileChange, text: str) -> None:
    """Tell an added or deleted file by the `---`, `+++` and `@@` lines of a diff not from git."""
    old, new, hunk = text.split("\n")[:3]
    if hunk.startswith("@@ -0,0 ") and _ABSENT.search(old):
        file.status = "added"
    elif " +0,0 @@" in hunk and _ABSENT.search(new):
        file.status = "deleted"
    elif " +0,0 @@" in hunk and new.endswith("(working copy)"):
        file.status = None  # older Subversion writes an emptied file and a deleted one alike


def _plain_binary(names: str) -> FileChange | None:
    """Return the file of `Binary files A and B differ`. With `diff -N`, either may not exist."""
    path = header_path(names.removeprefix("Binary files ").removesuffix(" differ"), " and ")
    old, _, new = names.removesuffix(" differ").partition(" and ")
    status: Status = "added" if old == _NULL else "deleted" if new == _NULL else "modified"
    if status != "modified" or not path:
        path = old.removeprefix("a/") if new == _NULL else new.removeprefix("b/")
    return FileChange(path, status=status, binary=True, diff="intact") if path else None


def _fields(text: str) -> dict[str, str]:
    """Return each header line's value by its keyword, with wrapped lines put together again."""
    fields: dict[str, str] = {}
    last = ""
    loose: list[str] = []
    for line in text.split("\n"):
        match = _KEYWORD.match(line)
        if match and match[1] not in fields:
            if loose and last:
                fields[last] = " ".join([fields[last], *loose]).strip()
            last, loose = match[1], []
            fields[last] = line[match.end() :].rstrip(" \r")
            if last == "GIT binary patch":
                break
        elif not line.strip() or line.startswith("--") or len(loose) > _MAX_WRAPS:
            break
        else:
            loose.append(line.strip())
    if loose and last and not fields[last]:
        fields[last] = " ".join(loose)
    return fields


def _marked_path(fields: dict[str, str]) -> str | None:
    old, new = marker_path(fields.get("---", "")), marker_path(fields.get("+++", ""))
    if old and new and (path := common_path(old, new)):
        return path
    if new:
        return new.removeprefix("b/") if new != old else new
    return old.removeprefix("a/") if old else None


def write_header(file: FileChange) -> str:
    """Return the header that git would write for `file`, up to its first hunk."""
    old, new = quote(f"a/{file.old_path or file.path}"), quote(f"b/{file.path}")
    lines = [f"diff --git {old} {new}"]
    mode = ""
    if file.status == "added":
        lines.append(f"new file mode {file.new_mode or 100644}")
    elif file.status == "deleted":
        lines.append(f"deleted file mode {file.old_mode or 100644}")
    elif file.old_mode != file.new_mode:
        lines += [f"old mode {file.old_mode}", f"new mode {file.new_mode}"]
    elif file.new_mode:
        mode = f" {file.new_mode}"
    if file.old_path:
        verb = "copy" if file.status == "copied" else "rename"
        lines += [f"{verb} from {quote(file.old_path)}", f"{verb} to {quote(file.path)}"]
    if known := file.old_blob or file.new_blob:
        absent = "0" * len(known)
        lines.append(f"index {file.old_blob or absent}..{file.new_blob or absent}{mode}")
    if file.patch and not file.binary:
        tab = "\t" if " " in old + new else ""
        lines.append("--- /dev/null" if file.status == "added" else f"--- {old}{tab}")
        lines.append("+++ /dev/null" if file.status == "deleted" else f"+++ {new}{tab}")
    return "\n".join(lines) + "\n"
