// The page of `irlens trace --html`, in a real browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, type Browser, type Page } from "playwright-core";
import { fromEnvironment, limitMs } from "../server.ts";

const build = fromEnvironment("IRLENS_TEST_BUILD");
const folder = join(build, "build", "page");
const hostile = `</script><img src=x onerror=document.title=1><!--`;

// Each loop has a terminator that its custom form leaves out.
const source = `func.func @f(%x: i32, %n: index, %c: i1, %m: memref<?xi32>) -> i32
    attributes {note = "${hostile}"} {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : i32
  %a = arith.muli %x, %two : i32
  %b = arith.muli %x, %two : i32
  scf.for %i = %zero to %n step %one {
    scf.if %c {
      memref.store %a, %m[%i] : memref<?xi32>
    } else {
      memref.store %b, %m[%zero] : memref<?xi32>
    }
  }
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}
`;
const passes = ["symbol-dce", "cse", "cse", "symbol-dce", "convert-scf-to-cf", "convert-to-llvm"];

let browser: Browser;
let page: Page;
const problems: string[] = [];

before(async () => {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "f.mlir"), source);
  const compiler = [
    "/usr/lib/llvm-19/bin/mlir-opt",
    ...passes.map((name) => `--${name}`),
    "f.mlir",
  ];
  execFileSync(join(build, "irlens"), ["trace", "--html", "trace.html", "--", ...compiler], {
    cwd: folder,
    stdio: "pipe",
    timeout: limitMs,
  });
  const executablePath = execFileSync("which", ["chromium"]).toString().trim();
  browser = await chromium.launch({ executablePath, timeout: limitMs, args: ["--disable-gpu"] });
  page = await browser.newPage({ offline: true, viewport: { width: 1200, height: 640 } });
  page.setDefaultTimeout(limitMs);
  const address = pathToFileURL(join(folder, "trace.html")).href;
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => request.url() === address || problems.push(request.url()));
  await page.goto(address);
});

after(() => browser.close());

const title = () => page.locator("#title").innerText();
const rows = () => page.locator("#passes button").allTextContents();
const line = (text: string) => page.locator("#code div", { hasText: text }).first();

void test("idle passes are folded, and the first change is shown", async () => {
  assert.match((await rows()).join("|"), /^▸ 1 idle pass\|2cse.*\|▸ 2 idle passes\|5convert-scf/);
  assert.match(await title(), /^2 cse/);
  assert.match(await page.locator("#code .removed").first().innerText(), /arith\.muli/);
  await page.getByText("2 idle passes").click();
  assert.match(await title(), /^3 cse/);
  assert.equal((await rows()).length, 6);
});

void test("every op of the whole IR leads to its own history", async () => {
  await page.keyboard.press("w");
  const kinds: string[] = [];
  for (const row of await page.locator("#code [role=option]").all()) {
    await row.click();
    kinds.push(await page.locator("#history h2").innerText());
  }
  assert.equal(
    kinds.join(" "),
    "builtin.module func.func arith.constant arith.constant arith.constant arith.muli scf.for " +
      "scf.if memref.store memref.store arith.addi func.return",
  );
});

void test("an op is followed through the passes, by keyboard", async () => {
  await line("arith.muli").click();
  await page.keyboard.press("]");
  await page.keyboard.press("]");
  assert.match(await title(), /^6 convert-to-llvm/);
  assert.match((await page.locator("#code .followed").allTextContents()).join(), /llvm\.mul/);
  await page.keyboard.press("d");
  await line("llvm.mul").click();
  const history = await page.locator("#history").innerText();
  assert.match(
    history,
    /^llvm\.mul\s+made by pattern .* in pass 6.*in place of arith\.muli.*parser/s,
  );
  await page.screenshot({ path: join(folder, "light.png") });
  await page.keyboard.press("n");
  assert.notEqual(await page.locator("#history h2").innerText(), "llvm.mul");
  await page.keyboard.press("Escape");
  assert.ok(await page.locator("#history").isHidden());
  await page.keyboard.press("k");
  assert.match(await title(), /^5 convert-scf-to-cf/);
});

void test("a search finds passes by their names and by their diffs", async () => {
  await page.keyboard.press("/");
  await page.keyboard.type("symbol");
  assert.equal((await rows()).length, 2);
  await page.locator("#search").fill("llvm.mul");
  await page.keyboard.press("Enter");
  assert.match(await title(), /^6 convert-to-llvm/);
  assert.equal(await page.locator("#count").innerText(), "1 of 6 passes match");
});

void test("the page follows a dark theme", async () => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), "rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await background(), "rgb(13, 17, 23)");
  await page.screenshot({ path: join(folder, "dark.png") });
});

void test("the program's text stays text, and nothing is fetched", async () => {
  await page.keyboard.press("w");
  assert.ok((await line("note =").innerText()).includes(hostile));
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(problems, []);
});
