"""How often `cc fix` proves a right patch under a real project's own test command. See `__main__`."""
