"""Pairing what is expected with what was seen, one to one."""

from collections.abc import Sequence


def pair_up(fits: Sequence[Sequence[bool]]) -> dict[int, int]:
    """As many pairs as can be made, as seen index to expected index. fits[expected][seen] says which may pair."""
    taken: dict[int, int] = {}

    def place(expected: int, tried: set[int]) -> bool:
        # An earlier, looser expectation gives way if another place fits it too.
        for seen, fitting in enumerate(fits[expected]):
            if fitting and seen not in tried:
                tried.add(seen)
                if seen not in taken or place(taken[seen], tried):
                    taken[seen] = expected
                    return True
        return False

    for expected in range(len(fits)):
        place(expected, set())
    return taken
