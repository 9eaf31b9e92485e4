"""What can be set, where it is read from, and whether a project may set it."""
