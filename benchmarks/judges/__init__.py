"""Other tools' verdicts on a change of API. They serve the benchmark only."""
