"""Loaded by schemathesis: keeps its requests on this machine, and its key and gallery in being."""

import schemathesis

OWN_KEY_ID = 1


@schemathesis.hook
def before_call(context, case, kwargs):
    parameters = case.path_parameters or {}
    if isinstance(case.body, dict) and isinstance(case.body.get("url"), str):
        case.body["url"] = "http://127.0.0.1/hook"  # any other host's name would be looked up
    if case.method.upper() == "DELETE" and case.path.endswith(("{key_id}", "{gallery}")):
        if str(parameters.get("key_id")).strip("+0. ") == str(OWN_KEY_ID):
            parameters["key_id"] = OWN_KEY_ID + 1
        if parameters.get("gallery") == "default":
            parameters["gallery"] = "annex"
    elif len(str(parameters.get("gallery", ""))) % 4:
        parameters["gallery"] = "default"  # else nearly every request would end in a 404
