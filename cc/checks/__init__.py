"""The one way to run a check: on a state of the project, with probes, and beside other runs."""
