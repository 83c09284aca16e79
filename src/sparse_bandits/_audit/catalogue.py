"""Every claim, in the order of the paper."""

from sparse_bandits._audit.claim import Claim
from sparse_bandits._audit.claims import (
    blog,
    experiments,
    introduction,
    lemmas,
    lower_bound,
    optimality,
    remarks,
    threshold,
    upper_bound,
    variants,
)

PARTS = {
    "Abstract and introduction": introduction,
    "Theorem 1": lower_bound,
    "Remarks on Theorem 1": remarks,
    "Theorem 3": threshold,
    "Theorems 2 and 4": upper_bound,
    "Lemmas 1 to 11": lemmas,
    "Section 5.1": optimality,
    "Section 5.2": variants,
    "Sections 6 and 7": experiments,
    "The blog summary": blog,
}
PART_OF = {
    value: part
    for part, module in PARTS.items()
    for value in vars(module).values()
    if isinstance(value, Claim)
}
CLAIMS = list(PART_OF)
