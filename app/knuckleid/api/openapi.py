"""What FastAPI cannot derive for the OpenAPI document: the key, the gallery, and examples."""

from typing import Any

from knuckleid.api.guard import GALLERY_NAME
from knuckleid.schemas import Problem

Schema = dict[str, Any]


def complete(document: Schema) -> None:
    components = document["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    components["schemas"]["Problem"] = Problem.model_json_schema()
    gallery = {
        "name": "gallery",
        "in": "path",
        "required": True,
        "schema": GALLERY_NAME.json_schema(),
    }
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            if "{gallery}" in path:
                operation["parameters"] = [dict(gallery), *operation.get("parameters", ())]
            for answer in operation["responses"].values():
                _add_example(answer, components["schemas"], is_request=False)
            _add_example(operation.get("requestBody", {}), components["schemas"], is_request=True)
            if method != "get":
                _leave_target_open(operation)


def _add_example(body: Schema, known: Schema, *, is_request: bool) -> None:
    if content := body.get("content", {}).get("application/json"):
        content["example"] = _example(content["schema"], known, is_request)


def _leave_target_open(operation: Schema) -> None:
    """Take the examples from the parameters, or /docs would fill in whom to change or erase."""
    for parameter in operation.get("parameters", ()):
        parameter["schema"] = {k: v for k, v in parameter["schema"].items() if k != "examples"}


def _example(schema: Schema, known: Schema, is_request: bool) -> object:
    """An example made of those of the single fields.

    A request's has the required fields only, so that running it sets nothing that was not meant.
    """
    match schema:
        case {"examples": [first, *_]} | {"enum": [first, *_]} | {"const": first}:
            return first
        case {"$ref": reference}:
            return _example(known[reference.rpartition("/")[2]], known, is_request)
        case {"anyOf": [first, *_]}:
            return _example(first, known, is_request)
        case {"properties": fields}:
            names = schema.get("required", ()) if is_request else fields
            return {name: _example(fields[name], known, is_request) for name in names}
        case {"items": item}:
            return [_example(item, known, is_request)]
        case {"type": "boolean"}:
            return False
    raise ValueError(f"This needs an example: {schema}")
