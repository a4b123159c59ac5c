"""Questions that went without a good answer: their topics, asking them again, and answering them by hand."""
