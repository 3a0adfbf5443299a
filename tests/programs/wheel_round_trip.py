"""Stops with random expressions. When it goes on, it parses a line of the file `texts` for each,
and fails unless every one gives a structurally equal expression."""

import ast
import random
import sys
from collections.abc import Callable
from functools import reduce

import tvm_ffi
from tvm import ir, tirx
from wheel_stop import FOLDER, stop

SEED, COUNT, DEPTH = 20, 600, 4
INTEGERS = ["int32", "int64", "uint8"]
FLOATS = ["float32", "float16", "float64"]
DTYPES = [*INTEGERS, *FLOATS, "bool"]
VARIABLES = {
    f"{name}_{dtype}": tirx.Var(f"{name}_{dtype}", dtype) for name in "ab" for dtype in DTYPES
}
BUFFERS = {f"B_{dtype}": tirx.decl_buffer((8, 8), dtype, f"B_{dtype}") for dtype in DTYPES}

ARITHMETIC = {ast.Add: "Add", ast.Sub: "Sub", ast.Mult: "Mul", ast.Div: "Div"}
FLOORS = {ast.FloorDiv: "FloorDiv", ast.Mod: "FloorMod"}
BITWISE = {
    ast.BitOr: "BitwiseOr",
    ast.BitXor: "BitwiseXor",
    ast.BitAnd: "BitwiseAnd",
    ast.LShift: "LShift",
    ast.RShift: "RShift",
}
COMPARISONS = {
    ast.Eq: "EQ",
    ast.NotEq: "NE",
    ast.Lt: "LT",
    ast.LtE: "LE",
    ast.Gt: "GT",
    ast.GtE: "GE",
}
LOGIC = {ast.And: "And", ast.Or: "Or"}
OPERATORS = (
    ARITHMETIC | FLOORS | BITWISE | COMPARISONS | LOGIC | {ast.Not: "Not", ast.Invert: "BitwiseNot"}
)
CALLED = {"min": "Min", "max": "Max", "truncmod": "Mod"}
HAS_BITWISE_NODES = hasattr(tirx, "BitwiseOr")

rng = random.Random(SEED)
kinds_made: set[str] = set()


def make(kind: str, *operands: object) -> ir.Expr:
    kinds_made.add(kind)
    return getattr(tirx, kind)(*operands)


def constant(dtype: str, value: object) -> ir.Expr:
    return (
        make("FloatImm", dtype, float(value))
        if dtype in FLOATS
        else make("IntImm", dtype, int(value))
    )


def leaf(dtype: str) -> ir.Expr:
    if rng.random() < 0.6:
        return VARIABLES[f"{rng.choice('ab')}_{dtype}"]
    values = {
        "bool": [0, 1],
        "uint8": [0, 1, 255],
        "int32": [0, 1, -1, 7, -(2**31)],
        "int64": [0, 1, -5, 2**62],
    }
    return constant(dtype, rng.choice(values.get(dtype, [0, 1, -2.5, 0.1, 1e-7, "inf", "-inf"])))


def vector(depth: int) -> ir.Expr:
    ramp = make("Ramp", grow("int32", depth), grow("int32", depth), 4)
    both = make("Add", ramp, make("Broadcast", grow("int32", depth), 4))
    return make("Shuffle", [both], [rng.randrange(4)])


def grow(dtype: str, depth: int) -> ir.Expr:
    if depth == 0 or rng.random() < 0.1:
        return leaf(dtype)

    def sub(of: str = dtype) -> ir.Expr:
        return grow(of, depth - 1)

    def binary(kind: str, of: str = dtype) -> Callable[[], ir.Expr]:
        return lambda: make(kind, sub(of), sub(of))

    other = rng.choice(DTYPES)
    ways = [
        lambda: make("Cast", dtype, sub(other)),
        lambda: make("Select", sub("bool"), sub(), sub()),
        lambda: make("BufferLoad", BUFFERS[f"B_{dtype}"], [sub("int32"), sub("int32")]),
        lambda: make("Let", tirx.Var("bound", other), sub(other), sub()),
    ]
    if dtype == "bool":
        ways += [binary(kind, other) for kind in COMPARISONS.values()]
        ways += 2 * [binary("And"), binary("Or"), lambda: make("Not", sub())]
    else:
        ways += [binary(kind) for kind in [*ARITHMETIC.values(), "Min", "Max"]]
    if dtype in FLOATS:
        ways.append(lambda: tirx.exp(sub()))
        ways.append(lambda: tirx.call_pure_extern(dtype, 'odd "name"\n', sub(other)))
    if dtype in INTEGERS:
        ways += [binary(kind) for kind in [*FLOORS.values(), "Mod"]]
    if dtype in INTEGERS and HAS_BITWISE_NODES:
        ways += [*map(binary, BITWISE.values()), lambda: make("BitwiseNot", sub())]
    if dtype == "int32":
        ways.append(lambda: vector(depth - 1))
    return rng.choice(ways)()


def parse_call(call: ast.Call) -> ir.Expr:
    name = call.func.id
    if name in DTYPES:
        return constant(name, ast.literal_eval(call.args[0]))
    operands = [parse(each) for each in call.args]
    if name == "Let":
        where = call.keywords[0].value
        value = parse(where.values[0])
        return tirx.Let(tirx.Var(where.keys[0].id, value.ty), value, *operands)
    return getattr(tirx, CALLED.get(name, name))(*operands)


def parse(tree: ast.expr) -> object:
    """Builds nodes directly, since Python's operators on them fold constants."""

    def apply(operator: ast.AST, *operands: object) -> ir.Expr:
        return getattr(tirx, OPERATORS[type(operator)])(*operands)

    match tree:
        case ast.Constant(value=str(text)):
            return text
        case ast.Constant() | ast.UnaryOp(op=ast.USub()):
            value = ast.literal_eval(tree)
            return constant({bool: "bool", int: "int32", float: "float32"}[type(value)], value)
        case ast.Name(id=name):
            return VARIABLES[name]
        case ast.List(elts=elements):
            return [parse(each) for each in elements]
        case ast.Subscript(value=ast.Name(id=name), slice=ast.Tuple(elts=indices)):
            return tirx.BufferLoad(BUFFERS[name], [parse(each) for each in indices])
        case ast.UnaryOp():
            return apply(tree.op, parse(tree.operand))
        case ast.BinOp():
            return apply(tree.op, parse(tree.left), parse(tree.right))
        case ast.BoolOp():
            return reduce(lambda a, b: apply(tree.op, a, b), map(parse, tree.values))
        case ast.Compare():  # TVM's printer means a chain to be read from the left
            steps = zip(tree.ops, tree.comparators, strict=True)
            return reduce(
                lambda a, step: apply(step[0], a, parse(step[1])), steps, parse(tree.left)
            )
        case ast.Call():
            return parse_call(tree)
    raise ValueError(ast.dump(tree))


def main() -> int:
    expressions = [grow(rng.choice(DTYPES), rng.randint(1, DEPTH)) for _ in range(COUNT)]
    stop(expressions=expressions)
    texts = (FOLDER / "texts").read_text().splitlines()
    wrong = [
        text
        for text, expression in zip(texts, expressions, strict=True)
        if not tvm_ffi.structural_equal(parse(ast.parse(text, mode="eval").body), expression)
    ]
    print(f"{len(texts) - len(wrong)} equal, of {len(kinds_made)} kinds", *wrong, sep="\n")
    return bool(wrong)


sys.exit(main())
