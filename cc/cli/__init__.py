"""The command line: the only package that touches stdout or the terminal."""
