"""Pairs as kubectl takes them: key=value, with commas between."""

from quotaspec.model.errors import BadInput


def read_pairs(text: str) -> dict[str, str]:
    pairs = [pair.strip().partition("=") for pair in text.split(",")]
    if not all(key and equals for key, equals, _ in pairs):
        raise BadInput(f'"{text}" is not key=value, or several of those with commas between')
    if len({key for key, _, _ in pairs}) < len(pairs):
        raise BadInput(f'"{text}" gives a key twice: remove one')
    return {key: value for key, _, value in pairs}
