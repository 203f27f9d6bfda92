"""Measurements that anyone can rerun on any clone. docs/benchmarks.md has the figures."""
