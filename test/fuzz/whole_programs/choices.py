"""Random decisions that can be changed one at a time."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")


class Choices:
    """Answers each named question from the seed and the name alone.

    A stream of random numbers would change every later answer when a step is dropped. Here the
    rest of the program stays as it was, which is what lets a failure be shrunk.
    """

    def __init__(self, seed: str, overrides: Mapping[str, int]) -> None:
        self.seed = seed
        #: The position of the option to take, for the questions that are not left to chance.
        self.overrides = overrides
        #: The position of the option that was taken, for each question so far.
        self.taken: dict[str, int] = {}

    def number(self, key: str) -> int:
        """64 random bits."""
        digest = hashlib.blake2b(f"{self.seed} {key}".encode(), digest_size=8).digest()
        return int.from_bytes(digest)

    def pick(self, key: str, options: Iterable[T] | Mapping[T, float]) -> T:
        """One of `options`, which start with the simplest. A mapping gives their weights."""
        weights = options if isinstance(options, Mapping) else dict.fromkeys(options, 1)
        listed = list(weights)

        def score(option: T) -> float:
            # Each option draws for itself, so the winner stays when another one goes.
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
