import { execFile } from "node:child_process";
import { promisify } from "node:util";

import * as vscode from "vscode";

import type { Server } from "./server";

const OTHER = "Another…";

/** Picks a provider and a model. A key goes to the editor's secret store, never to a setting. */
export async function chooseModel(server: Server): Promise<void> {
  const presets = (await server.status())?.presets ?? [];
  const items = presets.map(({ name, key_variable }) => ({ label: name, description: key_variable ?? "no key", key_variable }));
  const provider = await vscode.window.showQuickPick(items, { title: "Seed: provider" });
  if (!provider) {
    return;
  }
  const variable = provider.key_variable;
  if (variable) {
    const prompt = `The key for ${provider.label}. Leave it empty to keep the one that you have.`;
    const key = await vscode.window.showInputBox({ prompt, password: true, ignoreFocusOut: true });
    if (key === undefined) {
      return;
    }
    if (key) {
      await server.storeKey(variable, key.trim());
      await server.restart();
    }
  }
  const model = provider.label === "rules" ? "" : await pickModel(server, provider.label);
  if (model !== undefined) {
    const settings = vscode.workspace.getConfiguration("seed");
    await settings.update("model", model || undefined, vscode.ConfigurationTarget.Global);
    await settings.update("model_provider", provider.label, vscode.ConfigurationTarget.Global);
  }
}

async function pickModel(server: Server, provider: string): Promise<string | undefined> {
  const listing = promisify(execFile)(server.binary, ["setup", "--provider", provider, "--list"], {
    env: await server.environment(),
  });
  const models = listing.then(
    ({ stdout }) => [...stdout.split("\n").filter(Boolean), OTHER],
    (error: { stderr?: string }) => {
      void vscode.window.showWarningMessage(`Seed: The models cannot be listed. ${error.stderr ?? ""}`);
      return [OTHER];
    },
  );
  const picked = await vscode.window.showQuickPick(models, { title: "Seed: model" });
  return picked === OTHER ? vscode.window.showInputBox({ prompt: "The model's name, or nothing for the default" }) : picked;
}
