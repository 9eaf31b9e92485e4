"""What the user hands over: stdin, files, scrollback, a check, and answers."""
