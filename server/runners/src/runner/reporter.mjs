// A reporter for node:test that appends each test's outcome to the file that SEED_REPORT names, as a line of JSON.
import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

function write(fields) {
  appendFileSync(process.env.SEED_REPORT, JSON.stringify({ runner: "node:test", ...fields }) + "\n");
}

function pathOf(file = "") {
  return file.startsWith("file:") ? fileURLToPath(file) : file;
}

function messageOf(error) {
  const cause = error?.cause ?? error;
  const message = String(cause?.message ?? cause);
  return (cause?.name && cause.name !== "Error" ? `${cause.name}: ${message}` : message).slice(0, 4000);
}

// eslint-disable-next-line require-yield -- Node wants a generator, and this reporter prints nothing.
export default async function* report(events) {
  const titles = [];
  const complaints = new Map();
  write({ event: "started" });
  for await (const { type, data } of events) {
    const file = pathOf(data?.file);
    if (type === "test:stderr") {
      complaints.set(resolve(file), ((complaints.get(resolve(file)) ?? "") + data.message).slice(-8000));
    } else if (type === "test:diagnostic" && data.message.startsWith("Error: ")) {
      complaints.set("", data.message);
    } else if (type === "test:start") {
      titles.length = data.nesting;
      titles.push(data.name);
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    const error = data.details?.error;
    const isFile = data.nesting === 0 && (file === "" || resolve(data.name) === resolve(file));
    const isTest = !isFile && data.details?.type !== "suite";
    // A file with no test in it passes, and so does an empty suite.
    if (error?.failureType === "subtestsFailed" || (type === "test:pass" && !isTest)) continue;
    const isSkipped = (data.skip !== undefined && data.skip !== false) || (data.todo !== undefined && data.todo !== false);
    write({
      file: file || data.name,
      titles: isFile ? [] : [...titles.slice(0, data.nesting), data.name],
      status: isSkipped ? "skipped" : type === "test:pass" ? "passed" : "failed",
      is_test: isTest,
      message: (isFile && (complaints.get(resolve(file)) ?? complaints.get(""))) || (error ? messageOf(error) : ""),
    });
  }
  write({ event: "finished" });
}
