"""One module a format, each with `read(source)`; see `formats.Source`."""
