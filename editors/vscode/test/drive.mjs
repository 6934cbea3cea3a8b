// A session with each action. The Rust test that runs this owns the project and the model.
import console from "node:console";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";

import { drive } from "./harness.mjs";

await drive(["--disable-workspace-trust"], {}, async ({ page, see, message, code, command, goTo, screenshot }) => {
  await see(".statusbar", "Seed: test/scripted");

  await goTo("cart.py", 5);
  await command("Seed: Refactor with AI");
  await see(".statusbar", "(1)");
  await page.keyboard.press("Control+Home");
  await page.keyboard.type("# typed meanwhile\n");
  console.log("release");
  // With Workspace Trust turned off, nobody has trusted the project.
  await see(".tab", "parsed, untested: `seed trust` lets tests run");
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
  await see(".tab", "parsed, untested");
  await command("Seed: Apply Proposal");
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
  await command("Seed: Apply Proposal");
  await message("Applied Fix");
  await command("Notifications: Clear All Notifications");

  await page.locator(".statusbar-item", { hasText: "Seed: " }).last().click();
  await page.locator('.quick-input-widget:has-text("Seed: provider") .quick-input-box input').fill("rules");
  await see(".quick-input-list .monaco-list-row.focused", "rules");
  await page.keyboard.press("Enter");
  await see(".statusbar", /Seed: [\w -]*rules/);

  writeFileSync(`${process.env.HOME}/data/Machine/settings.json`, JSON.stringify({ "seed.path": "/missing/seed" }));
  await message("/missing/seed cannot be started");
});
