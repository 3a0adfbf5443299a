"""Checks every message in the e2e tests' logs against the DAP schema and irlens's own promises.

Usage: check_messages.py LOG_DIR

The schema is the copy inside the debugpy package, or the file named by $IRLENS_DAP_SCHEMA.
"""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Hashable, Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jsonschema import Draft4Validator

Message = dict[str, Any]

MAX_ROWS = 200
MAX_VALUE = 200
HEADER = re.compile(rb"Content-Length: (\d+)\r\n\r\n")
SCHEMA_IN_DEBUGPY = "debugpy/_vendored/pydevd/_pydevd_bundle/_debug_adapter/debugProtocol.json"

# What irlens uses of DAP 1.68, which is later than the schema that debugpy has.
LOCATION = {
    "required": ["source", "line"],
    "properties": {"source": {"$ref": "#/definitions/Source"}, "line": {"type": "integer"}},
}
LATER_DEFINITIONS = {
    "LocationsResponse": {
        "allOf": [{"$ref": "#/definitions/Response"}, {"properties": {"body": LOCATION}}]
    }
}


def enum_words(schema: object) -> Iterator[str]:
    """Every string that some closed enumeration allows."""
    if isinstance(schema, dict):
        yield from schema.get("enum", [])
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from enum_words(part)


class Schema:
    """Validates messages, skipping those with the shape of one already seen."""

    def __init__(self) -> None:
        path = os.environ.get("IRLENS_DAP_SCHEMA")
        path = path or str(distribution("debugpy").locate_file(SCHEMA_IN_DEBUGPY))
        self.definitions = LATER_DEFINITIONS | json.loads(Path(path).read_bytes())["definitions"]
        self.words = set(enum_words(self.definitions))
        self.seen: set[Hashable] = set()

    def shape(self, value: object) -> Hashable:
        """As much of a value as the schema can tell apart."""
        if isinstance(value, dict):
            return tuple((key, self.shape(member)) for key, member in value.items())
        if isinstance(value, list):
            return frozenset(map(self.shape, value))
        if isinstance(value, str):
            return value if value in self.words else str
        if isinstance(value, int) and not isinstance(value, bool) and 0 < value < 2**31:
            return int
        return repr(value)

    def problems(self, message: Message) -> Iterator[str]:
        kind = message.get("type", "")
        subject = message.get("event" if kind == "event" else "command", "")
        if kind == "response" and not message.get("success"):
            subject = "error"
        if subject.startswith("irlens"):  # for the extension alone; DAP allows it any body
            subject = ""
        name = subject[:1].upper() + subject[1:] + kind.capitalize()
        key = (name, self.shape(message))
        if key in self.seen:
            return
        self.seen.add(key)
        if name not in self.definitions:
            yield f"the schema has no {name}"
            return
        root = {"$ref": f"#/definitions/{name}", "definitions": self.definitions}
        for error in Draft4Validator(root).iter_errors(message):
            yield f"{name} at {error.json_path}: {error.message:.200}"


def parse_stream(data: bytes) -> Iterator[Message]:
    """Raises ValueError on bad framing, UTF-8 or JSON. The last message may be cut short."""
    position = 0
    while header := HEADER.match(data, position):
        position = header.end() + int(header[1])
        if position > len(data):
            return
        yield json.loads(data[header.end() : position].decode("utf-8"))
    if b"\r\n\r\n" in data[position:]:
        raise ValueError(f"no header at byte {position}")


def row_problems(request: Message, response: Message) -> Iterator[str]:
    arguments = request.get("arguments")
    arguments = arguments if isinstance(arguments, dict) else {}
    body = response.get("body") or {}
    rows = body.get("variables", [])
    if len(rows) > (arguments.get("count") or MAX_ROWS):
        yield f"{len(rows)} rows in answer to {arguments}"
    values = [row.get("value", "") for row in rows]
    if "result" in body and arguments.get("context") in ("watch", "hover"):
        values.append(body["result"])
    for value in values:
        if len(value) > MAX_VALUE or "\n" in value or "\r" in value:
            yield f"not one line of at most {MAX_VALUE} characters: {value!r:.300}"


def session_problems(sent: list[Message], received: list[Message]) -> Iterator[str]:
    if [message.get("seq") for message in received] != list(range(1, len(received) + 1)):
        yield "seq does not rise by one from 1"
    requests = {message["seq"]: message for message in sent if message["type"] == "request"}
    responses = [message for message in received if message.get("type") == "response"]
    sent_raw_bytes = any(message["type"] == "raw" for message in sent)
    for response in responses:
        request = requests.get(response.get("request_seq"))
        if request and request["command"] == response.get("command"):
            yield from row_problems(request, response)
        elif not sent_raw_bytes:
            yield f"response {response.get('seq')} matches no request"
    # Only a session that was ended politely owes an answer to everything.
    finished = any(response.get("command") == "disconnect" for response in responses)
    answers = Counter(response.get("request_seq") for response in responses)
    for seq, request in requests.items():
        if answers[seq] > 1 or (finished and answers[seq] == 0):
            yield f"request {seq} ({request['command']}) has {answers[seq]} responses"


def main(log_dir: Path) -> int:
    schema = Schema()
    logs = sorted(log_dir.glob("*.received"))
    messages = failures = 0
    for log in logs:
        lines = log.with_suffix(".sent").read_bytes().splitlines()
        sent = [json.loads(line.decode(errors="replace")) for line in lines]
        try:
            received = list(parse_stream(log.read_bytes()))
        except ValueError as error:
            problems = [str(error)]
        else:
            messages += len(received)
            problems = [problem for message in received for problem in schema.problems(message)]
            problems += session_problems(sent, received)
        for problem in problems:
            print(f"{log}: {problem}", file=sys.stderr)
        failures += len(problems)
    if not messages:
        print(f"{log_dir} has no messages: run the e2e tests first", file=sys.stderr)
        return 1
    print(f"DAP messages: {messages} checked in {len(logs)} sessions, {failures} problems")
    return 1 if failures else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1])))
