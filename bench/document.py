"""Times `$ir` of a module of 100,000 nodes on TVM's wheel, as an editor would see it.

Usage: PYTHONPATH=~/.cache/irlens/tvm-0.27 python3 bench/document.py ./irlens
It runs itself under irlens. Each figure is the first request of a stop, so nothing is cached.
"""

import json
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

FUNCTIONS, LOOPS, STOPS = 20, 250, 7


def be_debugged(report: Path) -> None:
    import tvm
    from tvm import tirx

    def function() -> tirx.PrimFunc:
        a, b = (tirx.decl_buffer((4096,), "float32", name) for name in "AB")
        loops = []
        for k in range(LOOPS):
            # 20 nodes of its own: For, i, 2 bounds, the store, 2 loads, 7 operators, 6 constants.
            i = tirx.Var("i", "int32")
            value = a[i * 4 + (k + 1)] * 1.5 + b[i // 2] * 0.5
            store = tirx.BufferStore(b, value, [i + 7])
            loops.append(tirx.For(i, 0, 64, tirx.ForKind.SERIAL, store))
        return tirx.PrimFunc([a, b], tirx.SeqStmt(loops))

    module = tvm.IRModule({f"f{k}": function() for k in range(FUNCTIONS)})
    report.write_text(hex(module.__chandle__()))
    for _ in range(STOPS):
        signal.raise_signal(signal.SIGTRAP)


class Adapter:
    def __init__(self, program: str) -> None:
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.requests, self.replies = self.process.stdin, self.process.stdout
        self.seq = 0

    def send(self, command: str, **arguments: object) -> None:
        self.seq += 1
        message = {"seq": self.seq, "type": "request", "command": command, "arguments": arguments}
        body = json.dumps(message).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.requests.flush()

    def wait_for(self, name: str) -> dict[str, Any]:
        while True:
            length = int(self.replies.readline().split(b":")[1])
            self.replies.readline()
            message = json.loads(self.replies.read(length))
            if message.get("success") is False or message.get("event") == "terminated":
                sys.exit(str(message))
            if name in (message.get("event"), message.get("command")):
                return dict(message.get("body", {}))


def measure(irlens: str, report: Path) -> None:
    adapter = Adapter(irlens)
    adapter.send("initialize", adapterID="irlens")
    adapter.send("launch", program=sys.executable, args=[__file__, "--debugged", str(report)])
    adapter.wait_for("initialized")
    adapter.send("configurationDone")
    seconds = []
    for stop in range(STOPS):
        if stop:
            adapter.send("continue", threadId=0)
        adapter.wait_for("stopped")
        start = time.perf_counter()
        adapter.send("evaluate", expression=f"$ir($obj({report.read_text()}))", context="repl")
        text = adapter.wait_for("evaluate")["result"]
        seconds.append(time.perf_counter() - start)
        if text.count("for i") != FUNCTIONS * LOOPS:
            sys.exit("the text is not whole")
    adapter.send("disconnect")
    adapter.process.communicate()
    median = statistics.median(seconds)
    print(f"{len(text)} characters; median {median:.2f} s, longest {max(seconds):.2f} s")


if sys.argv[1] == "--debugged":
    be_debugged(Path(sys.argv[2]))
else:
    with tempfile.NamedTemporaryFile() as file:
        measure(sys.argv[1], Path(file.name))
