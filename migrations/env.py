"""Run by knuckleid.storage.migration, on a connection whose transaction it owns."""

from alembic import context

from knuckleid.storage.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
