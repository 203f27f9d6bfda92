"""One function per job. `commitlens` re-exports the public ones."""
