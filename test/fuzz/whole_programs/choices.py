"""Random decisions that can be changed one at a time."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")


class Choices:
    """Makes random decisions, each of which depends only on the seed and the decision's name.

    A named decision is called a question. With a stream of random numbers, dropping one op from a
    program would change every later answer. Here the rest of the program stays as it was, which is
    what lets a failure be shrunk.
    """

    def __init__(self, seed: str, overrides: Mapping[str, int]) -> None:
        self.seed = seed
        #: Forced answers, which shrinking sets: for a question's name, the index of its option.
        self.overrides = overrides
        #: The answers so far: for each question's name, the index of the option that was taken.
        self.taken: dict[str, int] = {}

    def number(self, key: str) -> int:
        """Returns 64 random bits that depend only on the seed and `key`."""
        digest = hashlib.blake2b(f"{self.seed} {key}".encode(), digest_size=8).digest()
        return int.from_bytes(digest)

    def pick(self, key: str, options: Iterable[T] | Mapping[T, float]) -> T:
        """Answers the question `key` with one of `options`. A mapping gives each a weight.

        List the simplest option first, because shrinking moves towards the start of the list.
        """
        weights = options if isinstance(options, Mapping) else dict.fromkeys(options, 1)
        listed = list(weights)

        def score(option: T) -> float:
            # Each option gets a random score of its own, and the highest wins. So the answer stays
            # the same when shrinking removes one of the other options.
            uniform = self.number(f"{key}={getattr(option, '__name__', option)}") / 2**64
            return uniform ** (1 / weights[option])

        if key in self.overrides:
            self.taken[key] = min(self.overrides[key], len(listed) - 1)
        else:
            self.taken[key] = listed.index(max(listed, key=score))
        return listed[self.taken[key]]

    def chance(self, key: str, probability: float) -> bool:
        return self.pick(key, {False: 1 - probability, True: probability})

    def shuffle(self, key: str, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda item: self.number(f"{key}={item}"))
