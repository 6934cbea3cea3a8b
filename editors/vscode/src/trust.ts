import * as vscode from "vscode";

import type { Server } from "./server";

const GRANTED = "trustedFolders";

function folders(): string {
  return JSON.stringify(vscode.workspace.workspaceFolders?.map(({ uri }) => uri.toString()) ?? []);
}

/**
 * Whether the user has trusted this workspace in VS Code. With `--disable-workspace-trust` every folder counts as
 * trusted, and no API tells that from a real decision. So only a decision that we saw being made counts.
 */
export class WorkspaceTrust {
  constructor(private readonly state: vscode.Memento) {}

  async isGranted(): Promise<boolean> {
    if (!vscode.workspace.isTrusted) {
      await this.state.update(GRANTED, undefined);
    }
    const isAsked = vscode.workspace.getConfiguration("security.workspace.trust").get<boolean>("enabled") === true;
    return isAsked && this.state.get<string>(GRANTED) === folders();
  }

  async recordGrant(): Promise<void> {
    await this.state.update(GRANTED, folders());
  }
}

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
