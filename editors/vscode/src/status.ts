import * as vscode from "vscode";

import type { Server } from "./server";

/** Shows the provider and the running jobs. */
export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("seed.status", vscode.StatusBarAlignment.Right);
  private label = "";
  private running = 0;

  constructor(server: Server) {
    this.item.name = "Seed";
    server.onEvent(async (event) => {
      if (event.kind === "jobs") {
        this.running = event.running;
        await vscode.commands.executeCommand("setContext", "seed.isRunning", event.running > 0);
      }
      // The settings files may have changed too, so each job is a reason to look again.
      const status = await server.status().catch(() => undefined);
      this.label = status ? (status.label ?? "settings error") : "stopped";
      this.item.tooltip = status?.error ?? (status ? "Choose a model" : "Restart the server");
      this.item.command = status ? "seed.editor.chooseModel" : "seed.editor.restart";
      this.item.text = this.running ? `$(sync~spin) Seed: ${this.label} (${this.running})` : `Seed: ${this.label}`;
      this.item.show();
    });
  }

  dispose(): void {
    this.item.dispose();
  }
}
