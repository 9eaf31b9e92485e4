"""A program of its own, which runs one command under Landlock and seccomp, and answers the calls that seccomp holds.

It starts for every job, so it imports nothing else of ours, and little from the standard library.
"""
