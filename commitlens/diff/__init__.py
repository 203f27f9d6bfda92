"""Text to file changes: locate, repair, parse, compare."""
