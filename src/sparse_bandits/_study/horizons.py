"""A horizon as people write it."""


def horizon_text(t: int) -> str:
    exponent = len(str(t)) - 1
    return f"1e{exponent}" if t == 10**exponent and exponent > 2 else f"{t:,}"
