"""Setting up the check of this door's tokens."""

from pathlib import Path

from knuckleid.client.calls import Client
from knuckleid.client.tokens import TokenChecker
from knuckleid.errors import SetupError
from knuckleid.schemas import Role


def token_checker(client: Client, public_keys: Path | None) -> TokenChecker:
    """A checker for the client's key.

    The service's public keys are fetched, unless that file holds them. A missing file is written.
    """
    key = client.read_own_key()
    if key.role is not Role.DOOR:
        raise SetupError(
            f"The key has the role {key.role}. Make one with: "
            "knuckleid keys create --role door --name NAME"
        )
    if client.gallery not in (key.galleries or ()):
        theirs = " or ".join(key.galleries or ())
        raise SetupError(f"The key is of another gallery. Set KNUCKLEID_GALLERY to {theirs}.")
    if public_keys and public_keys.exists():
        text = public_keys.read_text()
    else:
        text = client.read_public_keys().model_dump_json()
        if public_keys:
            draft = public_keys.with_name(f"{public_keys.name}.new")
            draft.write_text(text)
            draft.replace(public_keys)
    return TokenChecker(text, door=key.name, gallery=client.gallery, key_id=key.id)
