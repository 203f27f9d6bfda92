"""Read manifests and lock files, and tell which dependencies a change moves."""
