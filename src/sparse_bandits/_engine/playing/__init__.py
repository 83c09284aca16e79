"""This package plays the rounds of one run: it asks the policy, pulls arms and records regret.

`loop` is the main loop, and `leaps` lets it make many pulls in one decision. `batches` is the loop
for delayed feedback, and shares the rule in `pending` with agents.
"""
