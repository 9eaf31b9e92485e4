"""`cc commit`: write a commit message in the manner of the repository, and commit with it."""
