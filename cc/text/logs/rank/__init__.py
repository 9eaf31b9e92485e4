"""Values the lines of a log, and chooses those that fit."""
