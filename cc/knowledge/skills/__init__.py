"""Skills: wording for one kind of work, and the tools that it does without."""
