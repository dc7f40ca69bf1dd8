"""A tree's source of random choices, whose whole state is two numbers."""

import os
import random

_WORD_BITS = 32
_WORDS_AT_ONCE = 1 << 16


class Chance(random.Random):
    """Gives what `random.Random(seed)` gives, and counts the generator's words that it has used."""

    def __init__(self, seed: int | None = None) -> None:
        self.first_seed = int.from_bytes(os.urandom(8), "big") if seed is None else seed
        self.words = 0
        super().__init__(self.first_seed)

    def random(self) -> float:
        self.words += 2
        return super().random()

    def getrandbits(self, bits: int, /) -> int:
        self.words += -(-bits // _WORD_BITS)
        return super().getrandbits(bits)

    def go_to(self, seed: int, words: int) -> None:
        if seed != self.first_seed or words < self.words:
            self.first_seed, self.words = seed, 0
            self.seed(seed)
        while self.words < words:
            self.getrandbits(_WORD_BITS * min(words - self.words, _WORDS_AT_ONCE))
