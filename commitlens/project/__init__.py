"""The clone, the settings and the mail of one run."""
