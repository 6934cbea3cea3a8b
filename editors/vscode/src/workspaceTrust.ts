import * as vscode from "vscode";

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
