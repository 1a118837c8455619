"""Looks into the stores of a test's home folder."""

from pathlib import Path

from command import report

BLOBS = Path("home/.local/share/tenon/models/blobs")


def names(*words):
    """Each listed model's store."""
    return {model["name"]: model["store"] for model in report("list", *words)}
