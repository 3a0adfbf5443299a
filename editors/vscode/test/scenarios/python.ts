// The walk-through of docs/python.md: from a script, through a pass in Python and one in C++.
import { homedir } from "node:os";
import { join } from "node:path";
import { built, configuration, copyToWorkspace, top, type Step } from "../scenario.ts";
import type { Workbench } from "../workbench.ts";

const inScript = copyToWorkspace("examples/mixed/compile.py");
const inPass = copyToWorkspace("examples/mixed/mask.cc");
const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "irlens");
const inCache = (...paths: string[]): string => paths.map((path) => join(cache, path)).join(":");
const program = configuration("Mixed", {
  program: "/usr/bin/python3",
  args: ["${workspaceFolder}/compile.py", join(built, "tests/programs/libmask.so")],
  env: {
    PYTHONPATH: inCache(
      "tvm-current/tilelang/3rdparty/tvm/python",
      "tvm-current",
      "psutil",
      "tvm-0.27",
    ),
    LD_LIBRARY_PATH: inCache("tvm-current/tilelang/lib", "tvm-current/z3/lib"),
    OPENBLAS_NUM_THREADS: "1", // with one thread, the top frame is the first row of the stack
  },
  sourceMap: { [join(top, "examples/mixed")]: "${workspaceFolder}" },
});

export default async function (vscode: Workbench, step: Step): Promise<void> {
  const move = async (how: "Into" | "Over" | "Out", line: number): Promise<void> => {
    await vscode.command(`Debug: Step ${how}`);
    await vscode.stoppedAt(line);
  };
  const pipeline = inScript("module = pipeline(module)");

  await step("a breakpoint in the script stops, and its variables open as IR", async () => {
    await vscode.breakAt("compile.py", pipeline);
    await vscode.launch(program);
    await vscode.stoppedAt(pipeline);
    await vscode.row("module, value IRModule: ");
  });

  await step("steps go through the pass that is written in Python", async () => {
    await move("Into", inScript("def rewrite("));
    await move("Over", inScript("ir_transform("));
    await move("Into", inScript("if isinstance(product.b"));
    await vscode.row("product, value Mul: v_i % 4 * 2");
    await move("Out", inScript("ir_transform("));
    await move("Over", inScript("return function.with_body(body)"));
  });

  await step("a step in goes on to the pass that is written in C++", async () => {
    await move("Into", inPass("MaskRemainders()(function->body)"));
    await move("Over", inPass("CopyOnWrite()"));
    await vscode.row("body, value ");
  });

  await step("a step out returns to the script", async () => {
    await move("Out", pipeline);
    await move("Over", inScript("print(module)"));
    await vscode.command("Debug: Continue");
    await vscode.ended();
  });
}
