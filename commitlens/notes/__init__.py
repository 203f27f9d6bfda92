"""Changelogs: which commits get an entry, in which words, and where in the file."""
