"""`knuckleid doors`."""

import re
from contextlib import suppress
from typing import Annotated, Any

import typer

from knuckleid.cli.printing import AsJson, say, say_json, say_rows
from knuckleid.cli.remote import Status, SubjectId, Yes, connect, list_by_default
from knuckleid.cli.times import read_time
from knuckleid.errors import NotFoundError
from knuckleid.schemas import Day, Door, DoorSettings, Rule

app = typer.Typer(help="Set up doors, and ask whom they admit. With no command, list them.")

Name = Annotated[str, typer.Argument(metavar="DOOR", help="The door's name, which its keys have.")]

_DAYS = tuple(Day)
_DAY_RANGE = re.compile("({0})(?: *- *({0}))?".format("|".join(_DAYS)))
_HOURS = re.compile(r"(\d?\d:\d\d) *- *(\d?\d:\d\d)")


@list_by_default(app)
def list_doors(as_json: AsJson = False) -> None:
    """Print each door's name, number of keys, live or stills, MQTT topic, time zone and rules."""
    with connect() as client:
        say_rows(client.list_doors(), _columns, as_json)


@app.command("set")
def set_door(
    name: Name,
    time_zone: Annotated[str | None, typer.Option(help="Like Europe/Berlin.")] = None,
    rule: Annotated[
        list[str] | None,
        typer.Option(help="Like 'staff, mon-fri, 08:00-18:00'. Repeat it; they replace all rules."),
    ] = None,
    everyone: Annotated[
        bool | None, typer.Option("--everyone/--nobody", help="Whom to admit, without rules.")
    ] = None,
    accept_stills: Annotated[bool | None, typer.Option("--accept-stills/--refuse-stills")] = None,
    tell: Annotated[bool | None, typer.Option("--tell-name-and-card/--hide-name-and-card")] = None,
    as_json: AsJson = False,
) -> None:
    """Create or change a door. What is not given stays as it is."""
    if rule and everyone is not None:
        raise typer.BadParameter("Give either --rule or one of --everyone and --nobody.")
    given = {"time_zone": time_zone, "accept_stills": accept_stills, "tell_name_and_card": tell}
    change: dict[str, Any] = {field: value for field, value in given.items() if value is not None}
    if rule or everyone is not None:
        change["rules"] = None if everyone else [_read_rule(text) for text in rule or ()]
    with connect() as client:
        with suppress(NotFoundError):
            change = (
                client.read_door(name).model_dump(include={*DoorSettings.model_fields}) | change
            )
        door = client.put_door(name, **change)
    if as_json:
        say_json(door)
    else:
        say(*_columns(door))


@app.command()
def check(
    name: Name,
    subject_id: SubjectId,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Like '2030-01-31 23:00', at the door.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say whether the subject may pass the door, and why. Exits 3 if not."""
    with connect() as client:
        moment = read_time(at, client.read_door(name).time_zone) if at else None
        admission = client.check_admission(subject_id, name, moment)
    if as_json:
        say_json(admission)
    else:
        say(admission.reason or "allowed", admission.explanation)
    raise typer.Exit(Status.DONE if admission.allowed else Status.REFUSED)


@app.command()
def groups(as_json: AsJson = False) -> None:
    """Print each group's name, number of members, and the doors that have a rule for it."""
    with connect() as client:
        say_rows(client.list_groups(), lambda it: (it.name, it.subjects, *it.doors), as_json)


@app.command()
def delete(name: Name, yes: Yes = False) -> None:
    """Delete a door, and revoke its keys."""
    with connect() as client:
        if not yes:
            count = len(client.read_door(name).key_ids)
            typer.confirm(f"Delete {name!r} and revoke its keys ({count})?", abort=True, err=True)
        client.delete_door(name)


def _read_rule(text: str) -> dict[str, Any]:
    group, *parts = (part.strip() for part in text.split(","))
    rule: dict[str, Any] = {"group": group}
    if _HOURS.search(group) or re.search(r"\b({0})-({0})\b".format("|".join(_DAYS)), group.lower()):
        raise typer.BadParameter(f"Put a comma after the group in {text!r}.")
    for part in parts:
        if days := _DAY_RANGE.fullmatch(part.lower()):
            first, last = (_DAYS.index(day) for day in (days[1], days[2] or days[1]))
            rule.setdefault("days", []).extend((2 * _DAYS)[first : first + (last - first) % 7 + 1])
        elif (hours := _HOURS.fullmatch(part)) and "from" not in rule:
            rule["from"], rule["until"] = (time.zfill(5) for time in hours.groups())
        else:
            raise typer.BadParameter(f"{text!r} is not a rule like 'staff, mon-fri, 08:00-18:00'.")
    return rule


def _written(rule: Rule) -> str:
    hours = [f"{rule.start or '00:00'}-{rule.until or '24:00'}"] if rule.start or rule.until else []
    return ", ".join([rule.group, *(rule.days or ()), *hours])


def _columns(door: Door) -> tuple[object, ...]:
    rules = "everyone" if door.rules is None else "; ".join(map(_written, door.rules)) or "nobody"
    stills = "stills" if door.accept_stills else "live"
    return door.name, len(door.key_ids), stills, door.mqtt_topic, door.time_zone, rules
