"""The OpenAPI description, made from the table of routes that the server itself goes by."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from secondweek._serve import wire
from secondweek._serve.api import Api
from secondweek._serve.routes import ROUTES, Route

PATH = "/openapi.json"
_SCHEMAS = "#/components/schemas/"
_ID = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "required": True,
    "description": "A new UUID for each request. A retry with the same one gets the first answer, and does not act.",
    "schema": {"type": "string", "maxLength": 128},
}
_TOKENS = {
    "trainer": {"type": "http", "scheme": "bearer", "description": "The server's own token."},
    "episode": {"type": "http", "scheme": "bearer", "description": "The token that came with the episode."},
}


def description() -> dict[str, Any]:
    models = {model for route in ROUTES for model in (route.takes, route.gives, wire.Failure) if model}
    wanted: Any = [(model, "validation") for model in sorted(models, key=lambda model: model.__name__)]
    _, schemas = models_json_schema(wanted, ref_template=_SCHEMAS + "{model}")
    return {
        "openapi": "3.1.0",
        "info": {"title": "secondweek", "version": "1", "description": "Answers may gain fields. None is removed."},
        "paths": {route.path: {route.method.lower(): _operation(route)} for route in ROUTES},
        "components": {"schemas": schemas["$defs"], "securitySchemes": _TOKENS},
    }


def _operation(route: Route) -> dict[str, Any]:
    refusals = {"401": "The token is missing or unknown.", "403": "The token is not the one for this route."}
    if route.takes:
        refusals |= {"400": "The request is malformed.", "413": "The request is too large."}
    if route.needs_key:
        refusals["409"] = "The Idempotency-Key was used for another request."
    if route.token == "episode":
        refusals["410"] = "The episode is closed."
    if route.handler is Api.score:
        refusals["404"] = "There is no such episode, or it ended too long ago."
    if route.handler is Api.start:
        refusals |= {"429": "Too many episodes are live.", "507": "Records cannot be stored."}
    responses = {status: {"description": why, "content": _json(wire.Failure)} for status, why in refusals.items()}
    operation = {
        "operationId": route.handler.__name__,
        "summary": route.summary,
        "tags": [route.token],
        "security": [{route.token: []}],
        "parameters": [_ID] * ("{id}" in route.path) + [_KEY] * route.needs_key,
        "responses": {"200": {"description": "Done.", "content": _json(route.gives)}} | dict(sorted(responses.items())),
    }
    if route.takes:
        operation["requestBody"] = {"required": True, "content": _json(route.takes)}
    return operation


def _json(model: type[BaseModel]) -> dict[str, Any]:
    return {"application/json": {"schema": {"$ref": _SCHEMAS + model.__name__}}}
