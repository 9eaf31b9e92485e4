"""The manual and the completions, made from the Typer tree. `python -m cc.cli.reference` writes their files."""
