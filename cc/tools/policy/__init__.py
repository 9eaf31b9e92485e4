"""Rules on a shell command line: it runs unasked, it asks first, or it never runs."""
