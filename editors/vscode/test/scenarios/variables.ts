// Variables, hovers and the three commands of their menu, on a real TVM program; and an attach.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import {
  built,
  configuration,
  copyToWorkspace,
  installScript,
  results,
  top,
  useSettings,
  type Step,
} from "../scenario.ts";
import { limitMs, withinLimit } from "../server.ts";
import { appears, boxOf, until, type Workbench } from "../workbench.ts";

const file = "tvm_locals.cc";
const lineOf = copyToWorkspace(`tests/programs/${file}`);
const locals = lineOf("// STOP locals");
const growing = lineOf("deep = Add(deep, k)");
const tvm = configuration("TVM locals", {
  program: join(built, "tests/programs/tvm_current_gcc"),
  sourceMap: { [join(top, "tests/programs")]: "${workspaceFolder}" },
});

/** Puts irlens on the server's PATH, behind the recorder. */
function installRecorder(recording: string): void {
  const command = [
    join(top, "tests/support/record.py"),
    join(results, recording),
    join(built, "irlens"),
  ];
  const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  installScript("recorder", `exec python3 ${quoted}`);
}

export default async function (vscode: Workbench, step: Step): Promise<void> {
  const { page } = vscode;
  const store = "store, value BufferStore: B[i] = A[i * 4 + 1] + 1.5";

  await step("a statement expands", async () => {
    installRecorder("vscode-requests.jsonl");
    await useSettings(vscode, { "irlens.path": "recorder" });
    await page.setViewportSize({ width: 1360, height: 720 });
    await vscode.breakAt(file, locals);
    await vscode.launch(tvm);
    await vscode.stoppedAt(locals);
    await vscode.makeRoomForVariables();
    await vscode.scrollTo("load, value BufferLoad");
    await vscode.expand(await vscode.row(store));
    await vscode.expand(await vscode.row("value, value Add: A[i * 4 + 1] + 1.5"));
    await vscode.row("a, value BufferLoad: A[i * 4 + 1]");
    await vscode.row("b, value FloatImm: 1.5");
  });

  await step("a hover shows the tree", async () => {
    await vscode.open(file, lineOf("Stmt store ="), 12);
    const hover = page.locator(".debug-hover-widget", {
      hasText: "BufferStore: B[i] = A[i * 4 + 1] + 1.5",
    });
    // The hover of a word that the pointer rested on before may end late, and hide this one.
    await until("the hover", async () => {
      const cursor = await boxOf(page.locator(".monaco-editor.focused .cursor"));
      await page.mouse.move(cursor.x + 600, cursor.y + cursor.height / 2);
      await page.mouse.move(cursor.x, cursor.y + cursor.height / 2);
      return appears(hover);
    });
    await vscode.see(".debug-hover-widget .monaco-list-row", "Buffer: B: float32[n]");
  });

  await step("Show IR opens the whole text", async () => {
    await vscode.menu(await vscode.row(store), "Show IR");
    await vscode.text("store.py", /^B\[i\] = A\[i \* 4 \+ 1\] \+ 1\.5$/m);
    await vscode.command("irlens: Show IR");
    await vscode.answer("An expression", "loop");
    await vscode.text("loop.py", /^for i in range\(n\):\n +if i < n:\n +B\[i\] = /);
  });

  await step("Show Graph draws a shared node once", async () => {
    await vscode.menu(await vscode.row(store), "Show Graph");
    const below = await boxOf(page.locator(".editor-group-container").last());
    await vscode.drag({ x: 900, y: below.y }, { x: 900, y: 282 });
    await vscode.open(file, lineOf("Stmt eval ="));
    const graph = await vscode.graphWith("Add: A[i * 4 + 1] + 1.5");
    assert.equal(await graph.getByText("Var: i: int32", { exact: true }).count(), 1);
    const spilling = await graph.locator(".node").evaluateAll((nodes) =>
      nodes.flatMap((node) => {
        const [box, text] = ["polygon", "text"].map((tag) =>
          node.querySelector(tag)?.getBoundingClientRect(),
        );
        return box && text && text.right <= box.right ? [] : [node.textContent];
      }),
    );
    assert.deepEqual(spilling, []);
  });

  await step("the graph pans, zooms and follows the theme", async () => {
    const graph = await vscode.graphWith("Add: A[i * 4 + 1] + 1.5");
    const node = graph.locator(".node polygon").first();
    const box = () => boxOf(node);
    await graph.getByRole("button", { name: "Fit" }).click();
    const first = await box();
    await vscode.drag(first, { x: first.x, y: first.y + 100 });
    await until("the pan", async () => Math.abs((await box()).y - first.y - 100) < 2);
    await page.mouse.wheel(0, -300);
    await until("the zoom", async () => (await box()).width > first.width * 1.2);
    await graph.getByRole("button", { name: "Fit" }).click();
    await until("the fit", async () => Math.abs((await box()).width - first.width) < 2);

    const ink = () =>
      graph
        .locator(".node text")
        .first()
        .evaluate((text) => getComputedStyle(text).fill);
    assert.equal(await ink(), "rgb(204, 204, 204)");
    await vscode.command("Preferences: Toggle between Light/Dark Themes");
    await until("dark text", async () => (await ink()) === "rgb(59, 59, 59)");
    await vscode.command("Preferences: Toggle between Light/Dark Themes");
  });

  await step("strings stay text in the graph", async () => {
    const markup = "</text><img src=x onerror=alert(1)>&lt;";
    await vscode.command("irlens: Show Graph");
    await vscode.answer("An expression", `"${markup}"`);
    const graph = await vscode.graphWith(`"${markup}"`);
    assert.equal(await graph.locator("img").count(), 0);
    const inlineScriptRan = await graph.evaluate(() => {
      const script = document.createElement("script");
      script.textContent = "document.title = 'ran'";
      document.body.append(script);
      return document.title === "ran";
    });
    assert.equal(inlineScriptRan, false);
  });

  await step("a bad expression is named", async () => {
    await vscode.command("irlens: Show Graph");
    await vscode.answer("An expression", "store.nothing");
    await vscode.see(".notification-list-item-message", /Cannot show store.nothing: .*nothing/);
    await vscode.command("Notifications: Clear All Notifications");
  });

  await step("the graph is drawn again at each stop", async () => {
    await vscode.command("View: Close All Editors");
    await vscode.breakAt(file, growing);
    await page.keyboard.press("F5");
    await vscode.stoppedAt(growing);
    await vscode.menu(await vscode.row("deep, value Var: v"), "Show Graph");
    await vscode.graphWith("Var: v: int32");
    await vscode.command("Debug: Continue");
    await vscode.graphWith("Add: Add(v, 0)");
  });

  await step("Show Changes follows the program", async () => {
    await vscode.menu(await vscode.row("deep, value Add: Add(v, 0)"), "Show Changes");
    await vscode.text("deep.diff", /first/i);
    await vscode.command("Debug: Continue");
    await vscode.text("deep.diff", /^-Add\(v, 0\)\n\+Add\(v, 0\) \+ 1$/m);
  });

  await step("a tab says when its variable is out of scope", async () => {
    await vscode.click(".debug-call-stack .monaco-list-row", "main");
    await vscode.text("deep.diff", /^<not available here: .*deep/);
    await vscode.click(".debug-call-stack .monaco-list-row", "long_arrays");
    await vscode.text("deep.diff", /^--- /);
  });

  await step("a long array is paged, and the console completes", async () => {
    for (const label of ["huge, value size=100000", "[0..9999]", "[100..199]"])
      await vscode.expand(await vscode.row(label));
    await vscode.row("[101], value IntImm: 101");
    await vscode.command("View: Close All Editors");
    await vscode.command("Debug Console: Focus on Debug Console View");
    await vscode.see(".repl .monaco-editor.focused");
    await page.keyboard.type("deep.");
    await vscode.see(".suggest-widget .monaco-list-row", "dtype");
    await page.keyboard.type("b + 41");
    await page.keyboard.press("Enter");
    await vscode.see(".repl .evaluation-result", "42");
    await vscode.command("View: Toggle Panel Visibility");
    await vscode.stop();
  });

  await step("the attach snippet picks a process", async () => {
    // PR_SET_PTRACER_ANY, so that the test does not depend on Yama's setting.
    const script =
      "import ctypes; ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1)); print(); input()";
    const name = crypto.randomUUID();
    const waiting = spawn("/usr/bin/python3", ["-uc", script, name], { timeout: 3 * limitMs });
    await once(waiting.stdout, "data", withinLimit());
    installRecorder("attach-requests.jsonl");

    await vscode.open(".vscode/launch.json", 1);
    await vscode.click(
      ".monaco-editor .floating-menu-overlay-widget .action-label",
      "Add Configuration",
    );
    await vscode.click(
      ".suggest-widget .monaco-list-row .monaco-highlighted-label",
      "irlens: Attach",
    );
    await vscode.text("launch.json", /"pid": "\$\{command:pickProcess\}"/);
    await vscode.command("File: Save");
    await page
      .locator(".start-debug-action-item option", { hasText: /^Attach$/ })
      .waitFor({ state: "attached" });
    await vscode.launch("Attach");
    await vscode.see(".quick-input-box input[placeholder^='The process to attach']");
    await vscode.pick(name, String(waiting.pid));
    await vscode.see(".debug-viewlet .pane-header", /Call Stack.*Running/);
    await vscode.command("Debug: Pause");
    await vscode.see(".debug-call-stack .monaco-list-row", "<module>");
    await vscode.command("Debug: Disconnect");
    await vscode.ended();
    waiting.stdin.end("\n");
    assert.deepEqual(await once(waiting, "exit", withinLimit()), [0, null]);
    await useSettings(vscode, {});
  });
}
