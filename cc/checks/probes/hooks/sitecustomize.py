"""Loaded by each Python of a probed check. Any Python can read this file, and from 3.8 on it loads the hooks."""

import os
import sys

FOLDER = os.path.dirname(os.path.realpath(__file__))
# Each is wanted if its variable is set.
HOOKS = {"CC_REPORTS": "cc_report", "CC_TRACE": "cc_trace", "CC_STACKS": "cc_stacks", "CC_CALLS": "cc_calls"}

if __name__ == "sitecustomize" and sys.hexversion >= 0x03080000:
    __import__("cc_start").start(FOLDER, [module for variable, module in HOOKS.items() if variable in os.environ])
