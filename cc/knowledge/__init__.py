"""What is known about the project."""
