// A tab shows what is true now, or says that it does not. On the toy IR of docs/views.md.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { built, configuration, copyToWorkspace, inWorkspace, top, type Step } from "../scenario.ts";
import { write } from "../server.ts";
import { until, type Workbench } from "../workbench.ts";

const lineOf = copyToWorkspace("examples/tutorial/toy.cc");
const stop = lineOf("return optimise(&function)");
const views = readFileSync(join(top, "examples/tutorial/views.json"), "utf8");
write(inWorkspace("toy.views.json"), views);
const toy = configuration("Toy IR", {
  program: join(built, "tests/programs/tutorial"),
  views: ["toy.views.json"],
  sourceMap: { [join(top, "examples/tutorial")]: "${workspaceFolder}" },
});
const endless = configuration("Endless", { program: join(built, "tests/programs/ticker") });

export default async function (vscode: Workbench, step: Step): Promise<void> {
  const { page } = vscode;
  const sum = "irlens:/sum.py";

  await step("a Ctrl+click and Show IR open the same tab", async () => {
    await vscode.breakAt("toy.cc", stop);
    await vscode.launch(toy);
    await vscode.stoppedAt(stop);
    await vscode.menu(await vscode.row("product, value "), "Show Graph");
    await vscode.graphWith("Number: 1");
    await vscode.follow(await vscode.row("sum, value "));
    await vscode.text(sum, /^x \+ 1$/);
    await vscode.menu(await vscode.row("sum, value "), "Show IR");
    assert.equal(await vscode.tabs("sum.py").count(), 1);
  });

  await step("Set Value changes the text and the graph", async () => {
    await vscode.expand(await vscode.row("one, value "));
    await vscode.menu(await vscode.row("value, value 1"), "Set Value");
    await (await vscode.see(".debug-variables input")).fill("2");
    await page.keyboard.press("Enter");
    await vscode.text(sum, /^x \+ 2$/);
    await vscode.graphWith("Number: 2");
  });

  await step("so does a view file that is saved", async () => {
    write(inWorkspace("toy.views.json"), views.replace('"{value}"', '"#{value}"'));
    await vscode.text(sum, /^x \+ #2$/);
    await vscode.graphWith("Number: #2");
  });

  await step("a hidden tab never comes forward with its old text", async () => {
    await vscode.tabs("toy.cc").first().click();
    await vscode.command("Debug Console: Focus on Debug Console View");
    await vscode.see(".repl .monaco-editor.focused");
    await page.keyboard.insertText("one.value = 3");
    await page.keyboard.press("Enter");
    await vscode.graphWith("Number: #3");
    await vscode.command("View: Toggle Panel Visibility");
    await vscode.tabs("sum.py").click();
    await until("the new text", async () => {
      const text = await vscode.textNow(sum);
      assert.doesNotMatch(text, /^x \+ #2/);
      return text === "x + #3";
    });
  });

  await step("the end of the session is marked", async () => {
    await vscode.stop();
    await vscode.text(sum, /^<out of date: the session has ended>\n\nx \+ #3$/);
    await vscode.graphStatus(/^Out of date: the session has ended$/);
  });

  await step("so is the next program, while it runs", async () => {
    await vscode.launch(endless);
    await vscode.text(sum, /^<out of date: the program is running>/);
    await vscode.graphStatus(/^Out of date: the program is running$/);
    await vscode.stop();
  });

  await step("the next stop makes the tabs current again", async () => {
    await vscode.launch(toy);
    await vscode.stoppedAt(stop);
    await vscode.graphWith("Number: #1");
    await vscode.tabs("sum.py").click();
    await vscode.text(sum, /^x \+ #1$/);
  });
}
