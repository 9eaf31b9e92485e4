"""What `cc run` saves on real projects, and whether it still tells every failure."""
