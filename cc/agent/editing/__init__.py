"""Where a model edits a trial of the project, and how its patch is offered and applied."""
