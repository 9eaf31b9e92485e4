"""How often the faulty code is in the first request of `cc fix`. See `__main__`."""
