"""The files that run the workflow are long, and go first so that the workers end together."""

LONGEST_FIRST = ("audit_workflow", "faults", "cache", "install", "workflow", "conformance")


def pytest_collection_modifyitems(items):
    rank = {f"test_{name}": place for place, name in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: rank.get(item.path.stem, len(rank)))
