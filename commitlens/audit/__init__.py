"""Mail against the clone: verify, digest, log, pushes, pr, and the commands that keep mail."""
