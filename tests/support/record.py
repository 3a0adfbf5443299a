"""record.py FILE IRLENS: stands in for irlens in an editor, and writes its requests to FILE.

What belongs to one run or one machine becomes a ${name}, which tests/e2e/replay.c fills in again.
An id is named by where it came from, such as ${row store.value}.
"""

import json
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

Message = dict[str, Any]

# The workspace is the editor's, so this is started in it.
PATHS = {
    str(Path.cwd()): "${sources}",
    str(Path(__file__).resolve().parents[1] / "programs"): "${sources}",
}
ID_KINDS = ("threadId", "frameId", "variablesReference")

names: dict[tuple[str, int], str] = {}
requests: dict[int, Message] = {}


def messages(stream: IO[bytes]) -> Iterator[Message]:
    while header := stream.readline():
        stream.readline()
        yield json.loads(stream.read(int(header.partition(b":")[2])))


def send(stream: IO[bytes], message: Message) -> None:
    body = json.dumps(message).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    stream.flush()


def learn(message: Message) -> None:
    body = message.get("body") or {}
    asked = requests.get(message.get("request_seq", -1), {}).get("arguments") or {}
    if message.get("event") == "stopped":
        names["threadId", body["threadId"]] = "thread"
    for depth, frame in enumerate(body.get("stackFrames", []), asked.get("startFrame", 0)):
        names["frameId", frame["id"]] = f"frame {depth}"
    for scope in body.get("scopes", []):
        names["variablesReference", scope["variablesReference"]] = f"scope {scope['name']}"
    for row in body.get("variables", []):
        names["variablesReference", row["variablesReference"]] = f"row {row['evaluateName']}"
    if "result" in body:
        names["variablesReference", body["variablesReference"]] = f"row {asked['expression']}"


def name_line(path: str, number: int) -> str:
    return "${line " + Path(path).read_text().splitlines()[number - 1].strip() + "}"


def portable(request: Message) -> str:
    request = json.loads(json.dumps(request))
    arguments = request.get("arguments") or {}
    for kind in ID_KINDS:
        if kind in arguments and (name := names.get((kind, arguments[kind]))):
            arguments[kind] = "${" + name + "}"
    if "program" in arguments:
        arguments["program"] = "${programs}/" + Path(arguments["program"]).name
    if request["command"] == "setBreakpoints":
        path = arguments["source"]["path"]
        for each in arguments["breakpoints"]:
            each["line"] = name_line(path, each["line"])
        if "lines" in arguments:
            arguments["lines"] = [name_line(path, line) for line in arguments["lines"]]
    text = json.dumps(request, separators=(",", ":"))
    for path, name in PATHS.items():
        text = text.replace(path, name)
    return re.sub(r"127\.0\.0\.1(:|%3A)\d+", "localhost", text)


def pass_requests(irlens: IO[bytes], file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    # A reader of its own, since Python cannot end while a thread waits on sys.stdin.
    with irlens, file.open("w", buffering=1) as recording, open(0, "rb", closefd=False) as editor:
        for message in messages(editor):
            if message["type"] == "request":
                requests[message["seq"]] = message
                print(portable(message), file=recording)
            send(irlens, message)


def main() -> None:
    file, program = sys.argv[1:]
    irlens = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert irlens.stdin and irlens.stdout
    threading.Thread(target=pass_requests, args=(irlens.stdin, Path(file)), daemon=True).start()
    for message in messages(irlens.stdout):
        learn(message)
        send(sys.stdout.buffer, message)
    sys.exit(irlens.wait())


if __name__ == "__main__":
    main()
