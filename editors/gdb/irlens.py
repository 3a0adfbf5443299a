"""irlens's views in plain GDB. In ~/.gdbinit: source /path/to/this/irlens.py

The code is in irlens_gdb/ beside this file, since all scripts share GDB's one namespace. It knows
no IR: it starts irlens, asks it how values read, and lends it GDB's memory, registers and files.
"""


def _load_irlens() -> None:
    import importlib
    import sys
    from pathlib import Path

    saved = sys.path, sys.dont_write_bytecode
    sys.path = [str(Path(__file__).resolve().parent), *sys.path]
    sys.dont_write_bytecode = True  # uninstalling would leave it behind
    try:
        importlib.import_module("irlens_gdb")
    finally:
        sys.path, sys.dont_write_bytecode = saved


_load_irlens()
