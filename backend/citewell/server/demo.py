"""Loading the sample handbook."""

from contextlib import suppress

from citewell import demo
from citewell.api.backend import Backend
from citewell.core.errors import ConflictError


async def load_demo(backend: Backend) -> None:
    """Returns once it can be asked about. Needs a worker."""
    with suppress(ConflictError):
        await backend.collections.create(demo.COLLECTION, "public")
    added = [await backend.documents.add(demo.COLLECTION, name, data) for name, data in demo.documents()]
    if not (await backend.settings.read()).suggested_questions:
        await backend.settings.change({"suggestedQuestions": list(demo.QUESTIONS)})
    async for _ in backend.catalog.watch([document.id for document in added]):
        pass
