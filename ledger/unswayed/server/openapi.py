"""The OpenAPI 3.1 description of the routes."""

from typing import Any

import msgspec

from unswayed.remote import wire
from unswayed.server.routes import Route

_TOKEN: list[Any] = [{"token": []}]
_INVITATION: list[Any] = [{"invitation": [], "keyProof": []}]
_SECURITY = {"anyone": [], "facilitator": _TOKEN, "guest": _INVITATION, "member": _TOKEN + _INVITATION}
_SCHEMES = {
    "token": {"type": "http", "scheme": "bearer", "description": "The facilitator's token."},
    "invitation": {"type": "http", "scheme": "bearer", "description": "What follows `#` in a participant's link."},
    "keyProof": {
        "type": "apiKey",
        "in": "header",
        "name": wire.PROOF_HEADER,
        "description": "In base64, the seat's signature over `unswayed access v1`, a line feed and the invitation.",
    },
}


def describe(routes: list[Route]) -> dict[str, Any]:
    sent = [kind for route in routes for kind in (route.body, route.returns) if kind and not isinstance(kind, str)]
    kinds = [wire.Refusal, *sent]
    made, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    content = {kind: {"application/json": {"schema": schema}} for kind, schema in zip(kinds, made, strict=True)}
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        operation = {
            "operationId": f"{route.method.lower()}_{route.name}",
            "summary": route.summary,
            "security": _SECURITY[route.who],
            "parameters": [
                {
                    "name": field.name,
                    "in": "query",
                    "required": field.required,
                    "schema": msgspec.json.schema(field.type),
                }
                for field in msgspec.structs.fields(route.query)
            ],
            "responses": {
                "200": {"description": "Done.", "content": content.get(route.returns, {route.returns: {}})},
                "4XX": {"description": "Refused, and nothing changed.", "content": content[wire.Refusal]},
                "5XX": {"description": "Not acknowledged. Send it again.", "content": content[wire.Refusal]},
            },
        }
        if route.body is not None:
            operation["requestBody"] = {"required": True, "content": content[route.body]}
        paths.setdefault(f"/v1/{route.name}", {})[route.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "Unswayed", "version": "1"},
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": _SCHEMES},
    }
