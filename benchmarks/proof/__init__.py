"""How well `cc verify` tells real fixes from dishonest patches. See `__main__`."""
