"""Settings, folders, bundled files, subprocesses and git."""
