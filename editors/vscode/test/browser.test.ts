// The packaged extension in real VS Code, on a real TVM program. Each step builds on the last, and
// leaves a screenshot.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import type { Page } from "playwright-core";
import { fromEnvironment, Server, write } from "./server.ts";
import { appears, boxOf, until, Workbench } from "./workbench.ts";

const top = resolve(import.meta.dirname, "../../..");
const built = fromEnvironment("IRLENS_TEST_BUILD");
const results = join(built, "build/vscode");
const file = "tvm_locals.cc";
const source = readFileSync(join(top, "tests/programs", file), "utf8");
const lineOf = (text: string) => source.split("\n").findIndex((line) => line.includes(text)) + 1;
const locals = lineOf("// STOP locals");
const growing = lineOf("deep = Add(deep, k)");

const server = new Server();
const inWorkspace = (path: string) => join(server.workspace, path);
write(inWorkspace(file), source);
write(inWorkspace("input.mlir"), "module {\n}\n");
write(inWorkspace("mine.views.json"), '// a comment is allowed\n{"version": 1, "wiews": []}\n');
// Under another name, so that an installed irlens is not found.
write(inWorkspace(".vscode/settings.json"), { "irlens.path": "irlens-under-test" });
write(inWorkspace(".vscode/launch.json"), {
  configurations: [
    {
      type: "irlens",
      request: "launch",
      name: "Launch",
      program: join(built, "tests/programs/tvm_current_gcc"),
      sourceMap: { [join(top, "tests/programs")]: "${workspaceFolder}" },
    },
  ],
});

let page: Page;
let vscode: Workbench;
before(async () => {
  page = await server.start();
  vscode = new Workbench(page);
});
after(() => server.stop());

let broken = false;

function step(name: string, run: () => Promise<void>): void {
  void test(name, async (context) => {
    if (broken) {
      context.skip("an earlier step failed");
      return;
    }
    broken = true;
    try {
      await run();
      broken = false;
    } finally {
      await page.screenshot({ path: join(results, `${name.replace(/\W+/g, "-")}.png`) });
    }
  });
}

/** Puts irlens on the server's PATH, behind the recorder. */
function install(recording: string): void {
  const command = [
    join(top, "tests/support/record.py"),
    join(results, recording),
    join(built, "irlens"),
  ];
  const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  write(join(server.bin, "irlens-under-test"), `#!/bin/sh\nexec python3 ${quoted}\n`);
  chmodSync(join(server.bin, "irlens-under-test"), 0o755);
}

step("an MLIR file takes breakpoints", async () => {
  await vscode.click(".explorer-folders-view .monaco-list-row", "input.mlir");
  await vscode.see(".statusbar-item", /^\s*MLIR\s*$/); // so the extension has been read
  await vscode.awaitCommand("Debug: Toggle Breakpoint"); // once the extension host runs
  await vscode.breakAt("input.mlir", 1);
  await vscode.command("Remove All Breakpoints");
});

step("a view file is checked against the schema", async () => {
  await vscode.open("mine.views.json", 2, 18);
  await vscode.see(".squiggly-warning");
  await page.keyboard.press("F8");
  await vscode.see(".marker-widget", "Property wiews is not allowed");
  await vscode.see(".peekview-title", "1 of 1 problem");
  await vscode.command("View: Close All Editors");
});

step("a missing irlens is explained", async () => {
  await vscode.breakAt(file, locals);
  await page.keyboard.press("F5");
  await vscode.see(
    ".monaco-dialog-box",
    /no program named irlens-under-test on PATH.*set irlens.path/s,
  );
  await vscode.click(".monaco-dialog-box .monaco-button", "Cancel");
  await page.locator(".monaco-dialog-box").waitFor({ state: "detached" });
});

const store = "store, value BufferStore: B[i] = A[i * 4 + 1] + 1.5";

step("a statement expands", async () => {
  install("vscode-requests.jsonl");
  await page.keyboard.press("F5");
  await vscode.stoppedAt(locals);
  await vscode.makeRoomForVariables();
  await vscode.scrollTo("load, value BufferLoad");
  await vscode.expand(await vscode.row(store));
  await vscode.expand(await vscode.row("value, value Add: A[i * 4 + 1] + 1.5"));
  await vscode.row("a, value BufferLoad: A[i * 4 + 1]");
  await vscode.row("b, value FloatImm: 1.5");
});

step("a hover shows the tree", async () => {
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

step("Show IR opens the whole text", async () => {
  await vscode.menu(await vscode.row(store), "Show IR");
  await vscode.text("store.py", /^B\[i\] = A\[i \* 4 \+ 1\] \+ 1\.5$/m);
  await vscode.command("irlens: Show IR");
  await vscode.answer("An expression", "loop");
  await vscode.text("loop.py", /^for i in range\(n\):\n +if i < n:\n +B\[i\] = /);
});

step("Show Graph draws a shared node once", async () => {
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

step("the graph pans, zooms and follows the theme", async () => {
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
});

step("strings stay text in the graph", async () => {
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

step("a bad expression is named", async () => {
  await vscode.command("irlens: Show Graph");
  await vscode.answer("An expression", "store.nothing");
  await vscode.see(".notification-list-item-message", /Cannot show store.nothing: .*nothing/);
  await vscode.command("Notifications: Clear All Notifications");
});

step("the graph is drawn again at each stop", async () => {
  await vscode.command("View: Close All Editors");
  await vscode.breakAt(file, growing);
  await page.keyboard.press("F5");
  await vscode.stoppedAt(growing);
  await vscode.menu(await vscode.row("deep, value Var: v"), "Show Graph");
  await vscode.graphWith("Var: v: int32");
  await vscode.command("Debug: Continue");
  await vscode.graphWith("Add: Add(v, 0)");
});

step("Show Changes follows the program", async () => {
  await vscode.menu(await vscode.row("deep, value Add: Add(v, 0)"), "Show Changes");
  await vscode.text("deep.diff", /first/i);
  await vscode.command("Debug: Continue");
  await vscode.text("deep.diff", /^-Add\(v, 0\)\n\+Add\(v, 0\) \+ 1$/m);
});

step("a tab says when its variable is out of scope", async () => {
  await vscode.click(".debug-call-stack .monaco-list-row", "main");
  await vscode.text("deep.diff", /^<not available here: .*deep/);
  await vscode.click(".debug-call-stack .monaco-list-row", "long_arrays");
  await vscode.text("deep.diff", /^--- /);
});

step("a long array is paged, and the console completes", async () => {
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
  await vscode.command("Debug: Stop");
  await page.locator(".debug-call-stack .monaco-list-row").first().waitFor({ state: "detached" });
});

step("the attach snippet picks a process", async () => {
  // PR_SET_PTRACER_ANY, so that the test does not depend on Yama's setting.
  const script =
    "import ctypes; ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1)); print(); input()";
  const name = crypto.randomUUID();
  const waiting = spawn("/usr/bin/python3", ["-uc", script, name]);
  after(() => waiting.kill("SIGKILL"));
  await once(waiting.stdout, "data");
  install("attach-requests.jsonl");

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
  await vscode.quickOpen("debug Attach", "Attach");
  await vscode.see(".quick-input-box input[placeholder^='The process to attach']");
  await vscode.pick(name, String(waiting.pid));
  await vscode.see(".debug-viewlet .pane-header", /Call Stack.*Running/);
  await vscode.command("Debug: Pause");
  await vscode.see(".debug-call-stack .monaco-list-row", "<module>");
  await vscode.command("Debug: Disconnect");
  await page.locator(".debug-call-stack .monaco-list-row").first().waitFor({ state: "detached" });
  waiting.stdin.end("\n");
  assert.deepEqual(await once(waiting, "exit"), [0, null]);
});
