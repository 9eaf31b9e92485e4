name: python
version: 1.0.0
description: Python code, tracebacks, pytest, typing, packaging and virtual environments.
triggers: [python, python3, pytest, Traceback, pip, mypy, pyproject.toml, venv, ModuleNotFoundError, django, ".py:"]
prompt: |
  In a chain of tracebacks the first exception is usually the cause; look for the innermost frame that is the project's own.
  For an import error, first tell which interpreter ran: a wrong or inactive environment is likelier than a missing package, and a local file can shadow a module.
  In pytest output, errors in collection or in a fixture come before failed assertions.
  Use the project's own installer (uv, poetry or pip), and never `sudo pip` or `--break-system-packages`.
  Do not hide a fault behind a broad `except`, a skip or `# type: ignore`.
tools:
  denied:
    - bash: ["twine upload*", "uv publish*", "poetry publish*"]
