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
        for operation in operations.values():
            if "{gallery}" in path:
                operation["parameters"] = [gallery, *operation.get("parameters", ())]
            for body in (operation.get("requestBody", {}), *operation["responses"].values()):
                if content := body.get("content", {}).get("application/json"):
                    content["example"] = _example(content["schema"], components["schemas"])


def _example(schema: Schema, known: Schema) -> object:
    """Put together from the examples of the single fields."""
    match schema:
        case {"examples": [first, *_]} | {"enum": [first, *_]} | {"const": first}:
            return first
        case {"$ref": reference}:
            return _example(known[reference.rpartition("/")[2]], known)
        case {"anyOf": [first, *_]}:
            return _example(first, known)
        case {"properties": fields}:
            return {name: _example(field, known) for name, field in fields.items()}
        case {"items": item}:
            return [_example(item, known)]
        case {"type": "boolean"}:
            return False
    raise ValueError(f"This needs an example: {schema}")
