"""Experiments on a failing check, which show what its output does not say."""
