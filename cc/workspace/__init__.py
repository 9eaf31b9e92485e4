"""The project's files: what may be read, the trial copy, applying and undoing."""
