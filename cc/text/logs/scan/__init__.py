"""Says what each line of a log is, and which step it belongs to."""
