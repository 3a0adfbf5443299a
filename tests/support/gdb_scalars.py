"""Run inside GDB: prints every scalar that GDB can read in the frames of builds.cc.

The lines are `thread`, `frame NAME` and `value KIND PATH TEXT`, with tabs between the fields.
A path names a local, then the members or elements that lead to the scalar, with `/` between them.
"""

from collections.abc import Iterator

import gdb

KINDS = {
    gdb.TYPE_CODE_INT: "exact",
    gdb.TYPE_CODE_CHAR: "exact",
    gdb.TYPE_CODE_BOOL: "exact",
    gdb.TYPE_CODE_ENUM: "enum",
    gdb.TYPE_CODE_FLT: "float",
    gdb.TYPE_CODE_PTR: "pointer",
}
GENERAL_SCRATCH = ["rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11"]
VECTOR_SCRATCH = [f"xmm{number}.v2_int64[0]" for number in range(16)]


def scalars(path: str, value: gdb.Value) -> Iterator[tuple[str, str, str]]:
    """Yields the kind, path and text of each readable scalar in `value`."""
    try:
        layout = value.type.strip_typedefs()
        if layout.code == gdb.TYPE_CODE_REF:
            yield from scalars(path, value.referenced_value())
        elif layout.code == gdb.TYPE_CODE_STRUCT:
            for field in layout.fields():
                yield from scalars(f"{path}/{field.name}", value[field])
        elif layout.code == gdb.TYPE_CODE_ARRAY:
            for index in range(layout.range()[1] + 1):
                yield from scalars(f"{path}/[{index}]", value[index])
        elif layout.code in KINDS and not str(value).startswith("<"):
            yield KINDS[layout.code], path, str(value)
    except gdb.error:
        return


def symbols(frame: gdb.Frame) -> Iterator[gdb.Symbol]:
    """Yields the arguments, and the locals whose declarations the frame has passed."""
    block: gdb.Block | None = frame.block()
    while block:
        for symbol in block:
            passed = symbol.is_variable and 0 < symbol.line < frame.find_sal().line
            if symbol.is_argument or passed:
                yield symbol
        block = None if block.function else block.superblock


def is_ours(frame: gdb.Frame) -> bool:
    """Whether the frame is on the stack, and runs a function of the test program."""
    if not frame.function() or frame.type() == gdb.TAILCALL_FRAME:
        return False
    place = frame.find_sal().symtab
    return bool(place) and place.filename.rpartition("/")[2].startswith("builds")


def frames() -> Iterator[gdb.Frame]:
    """Yields the selected thread's frames, innermost first."""
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame:
        yield frame
        frame = frame.older()


def describe(frame: gdb.Frame) -> list[str]:
    """Gives the line for the frame's name, without parameters, and those for its scalars."""
    lines = ["frame\t" + (frame.name() or "").partition("(")[0]]
    frame.select()
    for symbol in symbols(frame):
        try:
            value = symbol.value(frame)
        except gdb.error:
            continue
        lines += ["\t".join(("value", *scalar)) for scalar in scalars(symbol.name, value)]
    return lines


def flip_scratch_registers() -> None:
    """Inverts the registers that calls clobber, live and as saved by a signal. Twice undoes it."""
    stack = list(frames())
    interrupted = [frame.older() for frame in stack if frame.type() == gdb.SIGTRAMP_FRAME]
    for frame in filter(None, [stack[0], *interrupted]):
        for name in GENERAL_SCRATCH + (VECTOR_SCRATCH if frame is stack[0] else []):
            frame.select()
            gdb.execute(f"set var ${name} = ~${name}")


def print_thread() -> None:
    """Prints the selected thread.

    GDB takes a caller's scratch registers to be those of its callee, and so prints noise for what
    clang leaves in them. A caller's value counts only if it does not depend on those registers.
    """
    print("thread")
    host = next(frame for frame in frames() if frame.type() != gdb.INLINE_FRAME).level()
    ours = [frame for frame in frames() if is_ours(frame)]
    callers = [frame for frame in ours if frame.level() > host]
    before = [describe(frame) for frame in ours]
    after = before[: len(ours) - len(callers)]
    if callers:
        flip_scratch_registers()
        after += [describe(frame) for frame in callers]
        flip_scratch_registers()
    for lines, confirmed in zip(before, after, strict=True):
        print(*(line for line in lines if line in confirmed), sep="\n")


for each_thread in sorted(gdb.selected_inferior().threads(), key=lambda thread: thread.num):
    each_thread.switch()
    print_thread()
