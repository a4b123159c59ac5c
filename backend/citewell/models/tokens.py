"""Counting a model's tokens without loading the model."""

from collections.abc import Callable

from tokenizers import Tokenizer


def token_counter(tokenizer_file: str) -> Callable[[str], int]:
    tokenizer = Tokenizer.from_file(tokenizer_file)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))
