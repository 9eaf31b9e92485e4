"""The prompt of `cc chat`."""
