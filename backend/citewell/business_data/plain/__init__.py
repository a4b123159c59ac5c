"""Plain questions turned into SQL with no chat model: linking -> planning -> compiling."""
