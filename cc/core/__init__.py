"""Values, errors and the bounded loop. Standard library only, and no I/O."""
