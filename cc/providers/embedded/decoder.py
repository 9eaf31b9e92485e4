"""Runs a converted graph, and picks each next token."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from threading import get_ident

import numpy as np
from numpy.typing import NDArray

from cc.base.local_models.inference import open_graph
from cc.providers.embedded.architecture import Architecture

Logits = NDArray[np.float32]
_SPARE_TOKENS = 1024  # Memory that is never written costs nothing.
TOKENS_AT_ONCE = 64  # A step cannot be interrupted, so it is kept short.


class Decoder:
    def __init__(self, graph: Path, shape: Architecture) -> None:
        self.shape = shape
        self.graph = open_graph(graph)
        self._readings: dict[int, Reading] = {}  # each thread's last, so that a further turn reads only what is new

    def generate(
        self,
        prompt: Sequence[int],
        limit: int,
        temperature: float | None,
        top_p: float | None,
        longest_repeat: int = 16,
    ) -> Iterator[int | None]:
        """Up to `limit` tokens. None comes for each step of reading the prompt, of `TOKENS_AT_ONCE` tokens."""
        reading = self._readings.pop(get_ident(), None)
        if reading is None or reading.capacity < len(prompt) + limit:
            reading = Reading(self, len(prompt) + limit + _SPARE_TOKENS)
        self._readings[get_ident()] = reading
        for start in range(reading.rewind(prompt[:-1]), len(prompt), TOKENS_AT_ONCE):
            logits = reading.feed(prompt[start : start + TOKENS_AT_ONCE])
            yield None
        reply: list[int] = []
        while len(reply) < limit:
            if reply:
                logits = reading.feed(reply[-1:])
            logits[looping_tokens(reply, longest_repeat)] = -np.inf
            reply.append(pick(logits, temperature, top_p))
            yield reply[-1]


class Reading:
    """One sequence of tokens. Its cache is written in place, which saves copying it at every step."""

    def __init__(self, decoder: Decoder, capacity: int) -> None:
        self._graph = decoder.graph
        self._binding = decoder.graph.io_binding()
        self._tokens: list[int] = []
        self.capacity = capacity
        shape = decoder.shape
        self._cache = np.zeros((2 * shape.layers, 1, shape.kv_heads, capacity, shape.head_size), np.float32)
        self._binding.bind_output("logits")
        for slot, array in enumerate(self._cache):
            place = ("cpu", 0, np.float32, array.shape, array.ctypes.data)
            self._binding.bind_input(f"past.{slot}", *place)
            self._binding.bind_output(f"present.{slot}", *place)

    def rewind(self, tokens: Sequence[int]) -> int:
        """To the last that it has in common with these. Returns how many that leaves."""
        same = takewhile(lambda pair: pair[0] == pair[1], zip(self._tokens, tokens, strict=False))
        self._tokens = [token for token, _ in same]
        return len(self._tokens)

    def feed(self, tokens: Sequence[int]) -> Logits:
        """The scores for the token after these."""
        self._tokens += tokens
        self._binding.bind_cpu_input("tokens", np.array([tokens], np.int64))
        self._binding.bind_cpu_input("total", np.array([len(self._tokens)], np.int32))
        self._graph.run_with_iobinding(self._binding)
        return np.array(self._binding.get_outputs()[0].numpy()[0, 0], np.float32)


def looping_tokens(reply: list[int], longest: int = 16) -> list[int]:
    """The tokens that would make the reply repeat a long passage of its own. A small model would never stop."""
    tail = reply[-longest:]
    return [reply[at] for at in range(longest, len(reply)) if reply[at - longest : at] == tail]


def pick(logits: Logits, temperature: float | None, top_p: float | None) -> int:
    if not temperature:
        return int(logits.argmax())
    order = np.argsort(-logits)
    odds = np.exp((logits[order].astype(np.float64) - logits.max()) / temperature)
    if top_p is not None:
        odds = odds[: np.searchsorted(odds.cumsum(), top_p * odds.sum()) + 1]
    return int(order[np.random.default_rng().choice(len(odds), p=odds / odds.sum())])
