"""`knuckleid backup`, `restore` and `rotate-key`. They work on the database itself."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knuckleid.cli.printing import say, stage_bars

if TYPE_CHECKING:
    from knuckleid.services.maintenance.backups import Manifest


def backup(file: Annotated[Path, typer.Argument(dir_okay=False, help="A new file.")]) -> None:
    """Write everything to one encrypted file. The service can go on running."""
    from knuckleid.services.maintenance import backups
    from knuckleid.settings import read_settings

    settings = read_settings()
    with stage_bars() as progress:
        manifest = backups.back_up(settings, file, progress)
    say(f"Wrote {file}: {_contents(manifest)}.")
    say(
        "The encryption key is not in the backup, and without it nobody can restore it. Keep a "
        f"copy of {settings.key_source} (key {' and '.join(manifest.key_ids)}) somewhere else."
    )


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    check: Annotated[
        bool, typer.Option("--check", help="Only check the file and the key. Change nothing.")
    ] = False,
) -> None:
    """Load a backup into an empty database, SQLite or PostgreSQL. Needs the backup's key."""
    from knuckleid.services.maintenance import backups
    from knuckleid.settings import read_settings

    with stage_bars() as progress:
        manifest = (backups.check if check else backups.restore)(read_settings(), file, progress)
    if check:
        say(f"The backup is sound: {_contents(manifest)}.")
        return
    say(f"Restored {_contents(manifest)}.")
    say(
        "People who were erased or suspended since then are back, and API keys that were revoked "
        "since then work again. Erase, suspend and revoke them anew before a door uses this."
    )


def rotate_key(
    new_signing_key: Annotated[
        bool,
        typer.Option(
            "--new-signing-key",
            help="If the old key leaked: also replace the key that signs match tokens.",
        ),
    ] = False,
) -> None:
    """Encrypt everything with a new key. Stop the service first. If cut off, run it again."""
    from knuckleid.services.maintenance.rotation import rotate
    from knuckleid.settings import read_settings

    settings = read_settings()
    with stage_bars() as progress:
        rotation = rotate(settings, progress, new_signing_key=new_signing_key)
    for fault in rotation.tally.damaged:
        say(f"Warning: {fault} It was left as it is.", err=True)
    place = settings.key_source
    say(f"Moved {rotation.tally.resealed:,} values. All data is now under key {rotation.key_id}.")
    say(f"It is the first key in {place}. Keep a copy somewhere else, and make a new backup.")
    if rotation.retired:
        say(f"Older backups need the old key, now in {', '.join(map(str, rotation.retired))}.")
    else:
        say(f"Now remove the other keys from {place}, but keep them: older backups need them.")
    if new_signing_key:
        say("Tokens have a new signing key. Give every door /.well-known/jwks.json again.")
    else:
        say("Tokens keep their signing key. If the old key leaked, use --new-signing-key.")


def _contents(manifest: "Manifest") -> str:
    subjects, samples = manifest.rows["subjects"], manifest.rows["samples"]
    moment = f"{manifest.made_at:%Y-%m-%d %H:%M:%S} UTC"
    return f"{subjects:,} subjects and {samples:,} samples, as of {moment}"
