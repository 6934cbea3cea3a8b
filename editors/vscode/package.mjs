// Builds seed.vsix for this platform, with the binary inside. SEED_BIN names one that is already built.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";
import process from "node:process";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const name = process.platform === "win32" ? "seed.exe" : "seed";
if (!process.env.SEED_BIN) {
  execFileSync("cargo", ["build", "--profile", "dist", "--locked"], { cwd: "../..", stdio: "inherit" });
}
mkdirSync("bin", { recursive: true });
copyFileSync(process.env.SEED_BIN ?? `../../target/dist/${name}`, `bin/${name}`);
copyFileSync("../../LICENSE", "LICENSE");
await build({ entryPoints: ["src/extension.ts"], bundle: true, platform: "node", external: ["vscode"], outdir: "out" });
await createVSIX({
  target: `${process.platform}-${process.arch}`,
  packagePath: "seed.vsix",
  dependencies: false,
  allowMissingRepository: true,
});
