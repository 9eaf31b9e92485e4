"""What learns more from a run than its output says. The files in `hooks` run inside the check."""
