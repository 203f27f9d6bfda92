"""The URLs of remotes, submodules and mail archives."""

import re

#: The mail archive that `fetch` asks, unless told another.
DEFAULT_SERVER = "https://lists.apache.org"


def repo_name(location: str) -> str:
    """Return the last part of a repository's URL or path, without `.git`."""
    return location.rstrip("/").removesuffix(".git").rpartition("/")[2]


def resolve_url(url: str, base: str | None) -> str:
    """Return a submodule's `../name` or `./name` as git takes it from the superproject's URL."""
    if not base or not url.startswith(("./", "../")):
        return url
    base, separator = base.rstrip("/"), "/"
    while url.startswith(("./", "../")):
        step, _, url = url.partition("/")
        if step == "..":
            separator = "/" if "/" in base else ":"
            base = base.rpartition(separator)[0]
    return f"{base}{separator}{url}"


def without_credentials(url: str) -> str:
    """Return `url` without a user or token. A CI job's remote often has one.

    In `https://a.example#@b.example`, what precedes the @ is the host, not a credential.
    """
    return re.sub(r"^(https?://)[^/?#\\]*@", r"\1", url)
