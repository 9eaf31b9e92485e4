"""How often `cc debug` shows a planted fault. See `__main__`."""
