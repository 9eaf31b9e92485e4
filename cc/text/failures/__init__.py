"""What failed: the tests and diagnostics of a run, the causes in a log, and whether two failures are the same."""
