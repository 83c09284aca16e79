"""This package turns a policy's move, such as "the highest index in this set", into an arm.

`moves` does so by scanning every arm. For a monotone policy, `leaders` and `contests` find the same
arm from shortlists, in which `tie_groups` lets one arm stand for its equals. `sets` keeps the
policy's sets of arms up to date.
"""
