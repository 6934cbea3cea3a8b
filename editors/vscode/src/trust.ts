import * as vscode from "vscode";

import type { Server } from "./server";

/** Trusts the project in Seed. Any settings that come with it are shown first. */
export async function trustProject(server: Server): Promise<void> {
  const uri = server.activeUri;
  const pending = (await server.command("seed.trust", { uri, quiet: true })) as { settings: string; shown: string } | null;
  if (!pending) {
    return;
  }
  const question = "Trust this project with these settings? They can choose where your code and keys go, and what runs.";
  const choice = await vscode.window.showWarningMessage(question, { modal: true, detail: pending.settings }, "Trust", "Decline");
  if (choice) {
    await server.command("seed.trust", choice === "Trust" ? { uri, shown: pending.shown } : { uri, deny: true });
  }
}
