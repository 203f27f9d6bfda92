"""The SQLite index: the only code that holds SQL."""
