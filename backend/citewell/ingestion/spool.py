"""A document's chunks, waiting on disk: a large file's would take several times its size in memory."""

import os
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import BinaryIO, overload

import msgspec

from citewell.knowledge.index import NewChunk


class Spool(Sequence[NewChunk]):
    def __init__(self, file: BinaryIO, line_sizes: Iterable[int]) -> None:
        self._file = file
        self._offsets = list(accumulate(line_sizes, initial=0))
        self._decoder = msgspec.json.Decoder(NewChunk)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @overload
    def __getitem__(self, index: int) -> NewChunk: ...
    @overload
    def __getitem__(self, index: slice) -> list[NewChunk]: ...
    def __getitem__(self, index: int | slice) -> NewChunk | list[NewChunk]:
        positions = range(len(self))[index]
        return self._read(positions) if isinstance(positions, int) else [self._read(each) for each in positions]

    def _read(self, position: int) -> NewChunk:
        start, end = self._offsets[position : position + 2]
        return self._decoder.decode(os.pread(self._file.fileno(), end - start, start))
