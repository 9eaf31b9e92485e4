"""One thin file for each command. Each exposes a Typer `app`."""
