import * as vscode from "vscode";

import type { Server } from "./server";

/** Shows where the active file's code would go, and the running jobs. */
export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("seed.status", vscode.StatusBarAlignment.Right);
  private readonly subscriptions: vscode.Disposable[];
  private running = 0;
  private updates = 0;

  constructor(private readonly server: Server) {
    this.item.name = "Seed";
    // The settings files may have changed at any of these moments, and another file may be in another project.
    this.subscriptions = [
      this.item,
      vscode.window.onDidChangeActiveTextEditor(() => this.update()),
      vscode.window.onDidChangeWindowState(() => this.update()),
      vscode.workspace.onDidSaveTextDocument(() => this.update()),
      server.onEvent(async (event) => {
        if (event.kind === "jobs") {
          this.running = event.running;
          await vscode.commands.executeCommand("setContext", "seed.isRunning", event.running > 0);
        }
        await this.update();
      }),
    ];
  }

  async update(): Promise<void> {
    const update = ++this.updates;
    const status = await this.server.status().catch(() => undefined);
    // An older answer may arrive after a newer one.
    if (update !== this.updates) {
      return;
    }
    const label = status ? (status.label ?? "settings error") : "stopped";
    this.item.tooltip = status?.error ?? (status ? "Choose a model" : "Restart the server");
    this.item.command = status ? "seed.editor.chooseModel" : "seed.editor.restart";
    this.item.text = this.running ? `$(sync~spin) Seed: ${label} (${this.running})` : `Seed: ${label}`;
    this.item.show();
  }

  dispose(): void {
    this.subscriptions.forEach((subscription) => subscription.dispose());
  }
}
