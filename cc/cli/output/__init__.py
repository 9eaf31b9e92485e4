"""What reaches the screen and the pipes."""
