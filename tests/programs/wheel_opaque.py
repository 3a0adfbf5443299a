"""A pass that swaps two objects whose fields TVM does not list, and one over look-alike words."""

import tvm


def run(name: str, before: object, after: object) -> None:
    def module(value: object) -> tvm.IRModule:
        return tvm.IRModule({}, attrs={"held": value})

    tvm.transform.module_pass(lambda *_: module(after), opt_level=0, name=name)(module(before))


class Opaque:
    pass


run("Swap", Opaque(), Opaque())
run("Words", "<invalid: only a string>", "<invalid: only a string>")
