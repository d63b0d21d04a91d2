"""The transaction in which every change to a gallery is made."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from knuckleid.services.audit import Actor
from knuckleid.storage import galleries
from knuckleid.storage.galleries import GalleryRow


@contextmanager
def locked_gallery(
    actor: Actor, *, durable: bool = True
) -> Iterator[tuple[Connection, GalleryRow]]:
    """Begin a transaction, lock the actor's gallery, and yield both. Leaving the block commits.

    Other changes to the gallery wait for the lock, so slow work belongs before the block.
    """
    with actor.installation.database.write(durable=durable) as db:
        yield db, galleries.lock(db, actor.gallery_id)
