"""What a client that is generated from the OpenAPI document depends on."""

from knuckleid import Client


def keyed_operations(caller):
    paths = caller.read("/openapi.json")["paths"]
    return [it for path in paths if path.startswith("/v1") for it in paths[path].values()]


def test_operation_ids_stay_the_names_of_the_clients_methods(admin):
    names = {operation["operationId"] for operation in keyed_operations(admin)}
    assert len(names) > 40 and names < set(dir(Client))


def test_each_route_names_its_errors_and_shows_a_request(admin):
    for operation in keyed_operations(admin):
        failures = {status: it for status, it in operation["responses"].items() if status >= "400"}
        assert {"401", "403", "422", "503"} <= failures.keys()
        for failure in failures.values():
            assert "`" in failure["description"]
            assert list(failure["content"]) == ["application/problem+json"]
        if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
            assert "example" in body


def test_no_optional_field_has_a_default_and_an_image_is_not_typed_as_text(admin):
    """Else openapi-typescript demands the field, and takes no Blob for the image."""
    schemas = admin.read("/openapi.json")["components"]["schemas"]
    for operation in keyed_operations(admin):
        for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
            if media_type == "application/json":
                fields = schemas[body["schema"]["$ref"].rpartition("/")[2]]["properties"]
                assert not any("default" in field for field in fields.values())
            elif media_type == "multipart/form-data":
                image = body["schema"]["properties"]["image"]["items"]
                assert "contentMediaType" in image and "type" not in image
