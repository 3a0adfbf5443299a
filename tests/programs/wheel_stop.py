"""What the programs that run on TVM's wheel share. Their one argument is a folder for files."""

import signal
import sys
from pathlib import Path
from typing import Any

import tvm_ffi

FOLDER = Path(sys.argv[1])


def stop(**values: object) -> None:
    """Stops in the debugger, with the address of a map of the values in the file `root`."""
    root: Any = tvm_ffi.Map(values)
    (FOLDER / "root").write_text(hex(root.__chandle__()))
    signal.raise_signal(signal.SIGTRAP)
