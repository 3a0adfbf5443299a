"""A second or two of plain Python: calls, attributes, loops and dicts. It prints its time in ms."""

import time


class Node:
    def __init__(self, value: int, children: list["Node"]) -> None:
        self.value, self.children = value, children


def build(depth: int) -> Node:
    return Node(depth, [build(depth - 1) for _ in range(3 if depth else 0)])


def count(node: Node, counts: dict[int, int]) -> None:
    if node.value < 0:
        counts[node.value] = 0  # // STOP never
    counts[node.value] = counts.get(node.value, 0) + 1
    for child in node.children:
        count(child, counts)


def main() -> None:
    begin = time.perf_counter()
    tree = build(8)
    for _ in range(400):
        count(tree, {})
    print(f"{(time.perf_counter() - begin) * 1000:.1f} ms", flush=True)


main()
