"""This package turns a policy's name or file into a checked `Definition`, and plays nothing.

`code` finds and runs the file, `definition` checks it and fills in defaults, and `attributes` finds
what it reads of the problem. `errors` has the errors for which a policy is to blame.
"""
