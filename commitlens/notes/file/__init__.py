"""A project's changelog file: read it, learn its form, and add to it."""
