"""What an import did."""

from uuid import UUID

from citewell.core.shapes import Shape
from citewell.db.knowledge_tables import Visibility


class RenamedSource(Shape, frozen=True):
    before: str
    name: str


class ImportReport(Shape, frozen=True):
    id: UUID
    name: str
    visibility: Visibility
    groups: list[str]
    documents: int
    passages: int
    passages_to_embed: int
    """0 if the archive's vectors serve as they are. The others are embedded in the background."""
    archive_model: str | None
    model: str | None
    """The embedding model in service here."""
    narrowed: int
    """Documents that are for fewer people than the collection."""
    known_groups: list[str]
    """Named in the archive, and here already. Their members here get the access."""
    new_groups: list[str]
    """Made without members."""
    unread: int
    """Uploads that had yet to be read, and now are."""
    failed: int
    """Uploads that had failed, and stay so."""
    without_file: int
    """Documents whose files were lost before the export."""
    synced: int
    """Documents that came from a folder or bucket, which the new collection does not follow."""
    data_sources: int
    renamed_sources: list[RenamedSource]
    """Data sources whose names were taken here."""

    def for_audit(self) -> dict[str, object]:
        return {
            "visibility": self.visibility,
            "groups": self.groups,
            "count": self.documents,
            "newGroups": self.new_groups,
            "passagesToEmbed": self.passages_to_embed,
        }
