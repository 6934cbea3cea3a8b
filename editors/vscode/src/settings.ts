import * as vscode from "vscode";

/** Only what the user set. A default that we sent would override their own settings file. */
export function userSettings(): Record<string, unknown> {
  const section = vscode.workspace.getConfiguration("seed");
  const keys = Object.keys(section).filter((key) => key !== "path" && typeof section[key] !== "function");
  const entries = keys.map((key): [string, unknown] => {
    const set = section.inspect(key);
    // In an untrusted workspace only `exclude` counts, since it can only keep more at home.
    const workspace = vscode.workspace.isTrusted || key === "exclude" ? set?.workspaceValue : undefined;
    const isList = key === "exclude" && Array.isArray(workspace) && Array.isArray(set?.globalValue);
    return [key, isList ? [set.globalValue, workspace].flat() : (workspace ?? set?.globalValue)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined && value !== ""));
}
