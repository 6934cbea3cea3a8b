import * as vscode from "vscode";

import { type Proposal, type Question, type Refusal, type Server, withoutLinks } from "./server";

const SCHEME = "seed-proposal";

/** Shows each waiting proposal in the side-by-side diff, and closes it once it is settled. */
export class Proposals implements vscode.Disposable {
  private readonly shown = new Map<number, Proposal>();
  private readonly subscriptions: vscode.Disposable[];
  private waiting: number[] = [];

  constructor(private readonly server: Server) {
    const settle = (command: string) => (uri: vscode.Uri) => server.command(command, Number(uri.authority));
    this.subscriptions = [
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: (uri) => {
          const file = this.shown.get(Number(uri.authority))?.files.find(({ name }) => `/${name}` === uri.path);
          return uri.query === "old" ? file?.old : file?.new;
        },
      }),
      vscode.commands.registerCommand("seed.proposal.apply", settle("seed.apply")),
      vscode.commands.registerCommand("seed.proposal.discard", settle("seed.discard")),
      server.onEvent(async (event) => {
        if (event.kind === "proposal") {
          await this.open(event);
          await this.ask(event);
        } else if (event.kind === "question") {
          await this.approve(event);
        } else if (event.kind === "refusal") {
          await this.explain(event);
        } else if (event.kind === "jobs") {
          this.waiting = event.waiting;
          await this.closeSettled();
        }
      }),
    ];
  }

  private async open(proposal: Proposal): Promise<void> {
    this.shown.set(proposal.id, proposal);
    for (const { name } of [...proposal.files].reverse()) {
      const side = (query: string): vscode.Uri =>
        vscode.Uri.from({ scheme: SCHEME, authority: String(proposal.id), path: `/${name}`, query });
      // Beside the code and without the focus, since the user may be typing.
      const options = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
      const title = `${name} (${proposal.note})`;
      await vscode.commands.executeCommand("vscode.diff", side("old"), side("new"), title, options);
    }
  }

  /** The diff's own buttons show only once it has the focus. */
  private async ask({ id, title, note }: Proposal): Promise<void> {
    const text = withoutLinks(`Seed: ${title} is ready (${note}).`);
    const choice = await vscode.window.showInformationMessage(text, "Apply", "Discard");
    if (choice) {
      await this.server.command(choice === "Apply" ? "seed.apply" : "seed.discard", id);
    }
  }

  /** It has no Apply, since a failed edit lands only by the code action that says so. */
  private async explain({ id, message }: Refusal): Promise<void> {
    const choice = await vscode.window.showWarningMessage(withoutLinks(message), "Show Diff", "Discard");
    if (choice) {
      await this.server.command(choice === "Discard" ? "seed.discard" : "seed.showDiff", id);
    }
  }

  private async approve({ id, text, may_be_remembered }: Question): Promise<void> {
    const answers = { Run: "once", ...(may_be_remembered ? { "Always Allow": "always" } : {}), Skip: "no" };
    const choice = await vscode.window.showWarningMessage(withoutLinks(`Seed: Run ${text}?`), ...Object.keys(answers));
    if (choice) {
      await this.server.command("seed.approve", id, answers[choice as keyof typeof answers]);
    }
  }

  private async closeSettled(): Promise<void> {
    const isSettled = ({ input }: vscode.Tab): boolean =>
      input instanceof vscode.TabInputTextDiff &&
      input.modified.scheme === SCHEME &&
      !this.waiting.includes(Number(input.modified.authority));
    for (const id of [...this.shown.keys()].filter((id) => !this.waiting.includes(id))) {
      this.shown.delete(id);
    }
    await vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(isSettled));
  }

  dispose(): void {
    this.subscriptions.forEach((subscription) => subscription.dispose());
  }
}
