"""A stand-in for OpenAI's API on loopback, so that the recipes run without a key. It prints its base URL.

Each persona has one answer. It is handed in through a tool if the request offers one for that.
"""

import json
import re
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

ANSWERS = {
    "ana": "Postgres. An order touches stock and payments in one transaction, and three services write at once.",
    "bo": "SQLite will do. At forty orders an hour its write lock never matters, and nobody has a server to patch.",
    "cy": "DynamoDB, since traffic comes in spikes around promotions and every lookup goes by the order's id.",
    "chair": "The panel is split three ways. We take Postgres, and look again after the next promotion.",
}
HANDING_IN = ("submit", "final_result")  # Inspect's tool and Pydantic AI's
ECHOED = ("instructions", "previous_response_id", "tools")  # tracers take these from the response
MODEL = "gpt-4o-mini-2024-07-18"


def new_id(prefix: str) -> str:
    return prefix + uuid.uuid4().hex


def reply(route: str, request: dict[str, Any]) -> dict[str, Any]:
    prompt = json.dumps([request.get(key) for key in ("instructions", "messages", "input")])
    text = ANSWERS[re.findall(f"You are ({'|'.join(ANSWERS)})", prompt)[0]]
    offered = [tool.get("function", tool)["name"] for tool in request.get("tools") or ()]
    calls = [{"name": name, "arguments": json.dumps({"answer": text})} for name in offered if name in HANDING_IN]
    tokens = {"read": len(prompt) // 4, "written": len(text) // 4}
    if route.endswith("/responses"):
        return response(text, calls, **tokens) | {key: request.get(key) for key in ECHOED}
    return completion(text, calls, **tokens)


def completion(text: str, calls: list[dict[str, str]], *, read: int, written: int) -> dict[str, Any]:
    tool_calls = [{"id": new_id("call_"), "type": "function", "function": call} for call in calls]
    message = {"content": None, "tool_calls": tool_calls} if calls else {"content": text}
    finish = "tool_calls" if calls else "stop"
    return {
        "id": new_id("chatcmpl-"),
        "object": "chat.completion",
        "created": 1,
        "model": MODEL,
        "choices": [{"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }


def response(text: str, calls: list[dict[str, str]], *, read: int, written: int) -> dict[str, Any]:
    content = [{"type": "output_text", "text": text, "annotations": []}]
    message = {"type": "message", "id": new_id("msg_"), "role": "assistant", "status": "completed", "content": content}
    items = [{"type": "function_call", "id": new_id("fc_"), "call_id": new_id("call_"), **call} for call in calls]
    return {
        "id": new_id("resp_"),
        "object": "response",
        "created_at": 1,
        "model": MODEL,
        "status": "completed",
        "output": items or [message],
        "usage": {
            "input_tokens": read,
            "output_tokens": written,
            "total_tokens": read + written,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        body = json.dumps(reply(self.path, request)).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()
