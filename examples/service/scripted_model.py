"""A stand-in for OpenAI's API on loopback, so that the loan service runs without a key. It prints its base URL.

Each analyst looks the payslip up, and then gives a fixed opinion.
"""

import json
import re
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

OPINIONS = {
    "credit": "The income covers the instalment three times over, and no earlier loan was ever paid late.",
    "fraud": "The payslip agrees with the bank statement, and the employer is in the register.",
    "legal": "The rate is below the cap, and the applicant got the notice in time.",
    "chair": "grant",
}


def message_for(messages: list[dict[str, Any]]) -> dict[str, Any]:
    (role,) = re.findall(r"You are the (\w+)", messages[0]["content"])
    if role == "chair" or messages[-1]["role"] == "tool":
        return {"content": OPINIONS[role]}
    arguments = json.dumps({"file": re.findall(r"file (\d+)", messages[1]["content"])[0]})
    call = {"name": "lookup_document", "arguments": arguments}
    return {"tool_calls": [{"id": f"call_{uuid.uuid4().hex}", "type": "function", "function": call}]}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        message = {"role": "assistant", **message_for(request["messages"])}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        reply = {"id": uuid.uuid4().hex, "object": "chat.completion", "created": 1, "model": request["model"]}
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply | {"choices": [choice]}).encode())


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()
