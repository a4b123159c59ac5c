"""The parser process's allowance. It counts time on the CPU, so a busy machine fails no file.

When it runs out, a signal ends the process, even inside C code.
"""

import signal


def allow(seconds: float) -> None:
    """Zero lifts the limit."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def allow_more(seconds: float) -> None:
    """Sees that so much is left, for work that the size of the file does not foretell."""
    if left := signal.getitimer(signal.ITIMER_PROF)[0]:
        allow(max(left, seconds))
