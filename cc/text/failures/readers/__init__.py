"""One small reader for the output of each test runner. `runners.py` says when each applies."""
