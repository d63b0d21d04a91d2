"""`knuckleid cards`."""

from typing import Annotated

import typer

from knuckleid.cli.printing import AsJson, say, say_fields
from knuckleid.cli.remote import connect

app = typer.Typer(help="Look up and withdraw cards.", no_args_is_help=True)

Card = Annotated[str, typer.Argument(metavar="CARD", help="Like 77:30211 or 5076483.")]


@app.command()
def show(card: Card, as_json: AsJson = False) -> None:
    """Print the card's holder."""
    with connect() as client:
        say_fields(client.read_card_holder(card), as_json)


@app.command()
def withdraw(card: Card) -> None:
    """Take the card from its holder. It opens no door after this."""
    with connect() as client:
        client.withdraw_card(card)
    say(f"Withdrew {card}.")
