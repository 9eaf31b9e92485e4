"""`cc fix` and `cc do`: a model edits a trial, the check runs on it, and the user decides."""
