// Drives the installed .vsix in code-server. The Rust test that runs this owns the project and the model.
import { execFileSync, spawn } from "node:child_process";
import console from "node:console";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

const { HOME, SEED_SCREENSHOTS } = process.env;
const folders = ["--user-data-dir", `${HOME}/data`, "--extensions-dir", `${HOME}/extensions`];
const settings = {
  "files.autoSave": "off",
  "remote.autoForwardPorts": false,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": false,
};
mkdirSync(`${HOME}/data/User`, { recursive: true });
writeFileSync(`${HOME}/data/User/settings.json`, JSON.stringify(settings));
mkdirSync(`${HOME}/data/Machine`);
writeFileSync(`${HOME}/data/Machine/settings.json`, "{}");
execFileSync("code-server", [...folders, "--install-extension", process.argv[2]]);

const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust", "--disable-proxy"];
const server = spawn("code-server", ["--auth", "none", "--bind-addr", "127.0.0.1:0", ...quiet, ...folders], {
  env: { ...process.env, EXTENSIONS_GALLERY: "{}" },
  stdio: ["ignore", "pipe", "ignore"],
  detached: true,
});
let address;
for await (const line of createInterface(server.stdout)) {
  if ((address = /HTTP server listening on (\S+)/.exec(line)?.[1])) break;
}
server.stdout.resume();
const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
const page = await browser.newPage({ viewport: { width: 1400, height: 620 } });
page.setDefaultTimeout(90_000);

const see = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const message = (text) => see(".notifications-toasts", text);
const code = (text) => see(".editor-group-container .view-lines", text);
const screenshot = (name) => SEED_SCREENSHOTS && page.screenshot({ path: `${SEED_SCREENSHOTS}/vscode-${name}.png`, animations: "disabled" });

async function quickOpen(text, row) {
  await page.keyboard.press("Control+P");
  await page.locator(".quick-input-box input").fill(text);
  await see(".quick-input-list .monaco-list-row.focused", row);
  await page.keyboard.press("Enter");
  await page.locator(".quick-input-widget").waitFor({ state: "hidden" });
}

const command = (title) => quickOpen(`>${title}`, title);

async function goTo(file, line) {
  await command("Notifications: Clear All Notifications");
  await quickOpen(`${process.cwd()}/${file}:${line}`, new RegExp(`^${file}`));
  await see(".tab.active", file);
  await see(".statusbar", `Ln ${line},`);
}

try {
  await page.goto(`${address}?folder=${encodeURIComponent(process.cwd())}`);
  await see(".statusbar", "Seed: test/scripted");

  await goTo("cart.py", 5);
  await command("Seed: Refactor with AI");
  await see(".statusbar", "(1)");
  await page.keyboard.press("Control+Home");
  await page.keyboard.type("# typed meanwhile\n");
  console.log("release");
  await see(".tab", "parsed, untested");
  await see(".monaco-diff-editor", "sum(prices)");
  await see(".notifications-toasts .monaco-button", "Discard");
  await screenshot("proposal");
  await page.locator(".tab", { hasText: "parsed, untested" }).click();
  await page.locator('.editor-actions [aria-label="Apply"]').click();
  await message("Applied Refactor");
  await page.locator(".monaco-diff-editor").waitFor({ state: "hidden" });
  await code(/typed.meanwhile.*sum\(prices\)/s);
  await command("Seed: Undo");
  await message("Undid");
  await code(/typed.meanwhile.*result.\+=.price/s);

  await goTo("cart.py", 6);
  await command("Seed: Generate Test");
  await message("Save tests/test_cart.py");
  await command("File: Save All");
  await page.locator(".tab.dirty").first().waitFor({ state: "hidden" });
  if (!readFileSync("tests/test_cart.py", "utf8").endsWith("assert total([1.5]) == 1\n")) throw new Error("no test");

  await goTo("cart.py", 6);
  await command("Seed: Document");
  await message("did not accept the key");
  await command("Seed: Explain");
  await see(".tab", "explain-total");
  await page.frameLocator("iframe.webview").frameLocator("#active-frame").locator("strong", { hasText: "adds" }).waitFor();
  await command("View: Close All Editors");

  await goTo("risky.py", 2);
  await command("Seed: Security Audit");
  await message("1 finding");
  await page.locator(".squiggly-error").first().waitFor();
  await screenshot("audit");

  // The second server is VS Code's own, for TypeScript.
  await goTo("typo.ts", 2);
  await page.locator(".squiggly-error").first().waitFor();
  await page.keyboard.press("F8");
  await page.keyboard.press("Escape");
  const fix = page.locator(".action-widget .monaco-list-row", { hasText: "Seed: Fix" });
  for (let tries = 0; tries < 10 && !(await fix.isVisible()); tries++) {
    await page.keyboard.press("Control+.");
    await fix.waitFor({ timeout: 3000 }).catch(() => undefined);
  }
  for (let moves = 0; moves < 20 && !(await fix.and(page.locator(".focused")).isVisible()); moves++) {
    await page.keyboard.press("ArrowDown");
  }
  await page.keyboard.press("Enter");
  await see(".tab", "parsed, untested");
  await command("Seed: Apply Diff");
  await message("Applied Fix");
  await command("Notifications: Clear All Notifications");

  await page.locator(".statusbar-item", { hasText: "Seed: " }).last().click();
  await page.locator('.quick-input-widget:has-text("Seed: provider") .quick-input-box input').fill("rules");
  await see(".quick-input-list .monaco-list-row.focused", "rules");
  await page.keyboard.press("Enter");
  await see(".statusbar", /Seed: [\w -]*rules/);

  writeFileSync(`${HOME}/data/Machine/settings.json`, JSON.stringify({ "seed.path": "/missing/seed" }));
  await message("/missing/seed cannot be started");
} catch (error) {
  await screenshot("failure");
  throw error;
} finally {
  await browser.close();
  process.kill(-server.pid);
  await once(server, "exit");
}
