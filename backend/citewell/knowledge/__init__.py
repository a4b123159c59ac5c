"""Collections, documents, the search index, and who may read them."""
