"""Reasoning that a provider sends again: in a later step, after a retry, or both as a field and in tags."""

# Shorter text may come twice by chance.
_TELLING_LENGTH = 20


class ReplayFilter:
    def __init__(self) -> None:
        self._earlier: list[str] = []
        self._block = ""
        self._is_new = False

    def feed(self, delta: str) -> str:
        """The part that has not been heard yet."""
        if len(self._block) >= _TELLING_LENGTH:
            # Some servers send all the reasoning so far with each delta, or once more at its end.
            delta = delta.removeprefix(self._block)
        self._block += delta
        if self._is_new:
            return delta
        block = self._block.lstrip()
        if not block or any(earlier.startswith(block.rstrip()) for earlier in self._earlier):
            return ""
        self._is_new = True
        replayed = max((earlier for earlier in self._earlier if block.startswith(earlier)), key=len, default="")
        return block.removeprefix(replayed)

    def end_block(self) -> None:
        if self._is_new and len(self._block.strip()) >= _TELLING_LENGTH:
            self._earlier.append(self._block.strip())
        self._block, self._is_new = "", False
