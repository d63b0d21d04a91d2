"""Enrolling the photos that a member list names, which only the caller's machine has."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from knuckleid.client.calls import Client
from knuckleid.client.importing import FATAL
from knuckleid.errors import KnuckleidError
from knuckleid.schemas.members import Effect, ListReport, ListRow


def enrol_photos(
    client: Client,
    report: ListReport,
    folder: Path,
    *,
    jobs: int = 2,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> None:
    """Apply each row that awaits photos, together with them, and bring the report up to date.

    For a preview, only check that the files exist.
    """

    def finish(row: ListRow) -> None:
        files = [folder / name.replace("\\", "/") for name in row.photos]
        try:
            if lost := next((file for file in files if not file.is_file()), None):
                _refuse(row, f"photo: there is no file {lost}.")
            elif report.applied:
                client.enrol(row.id, files, **row.details or {})
                row.effect = Effect.ENROLLED
        except FATAL:
            raise
        except OSError as error:
            _refuse(row, f"photo: {error.filename}: {error.strerror}.")
        except KnuckleidError as error:
            _refuse(row, f"{'' if error.image is None else f'{row.photos[error.image]}: '}{error}")

    waiting = [row for row in report.rows if row.effect is Effect.AWAITS_PHOTOS]
    with ThreadPoolExecutor(jobs) as pool:  # after an error, `map` cancels what has not begun
        for done, _ in enumerate(pool.map(finish, waiting), 1):
            progress(done, len(waiting))
    report.counts |= {Effect.AWAITS_PHOTOS: 0, **Counter(row.effect for row in report.rows)}


def _refuse(row: ListRow, cause: str) -> None:
    row.effect, row.detail, row.changes = Effect.REFUSED, cause, {}
