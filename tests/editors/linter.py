"""A second language server, which reports the first line of each file that has `result = 0`."""

import json
import sys


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.flush()


def lint(document, text):
    lines = [number for number, line in enumerate(text.splitlines()) if "result = 0" in line]
    ranges = [{"start": {"line": n, "character": 0}, "end": {"line": n, "character": 14}} for n in lines[:1]]
    found = [{"range": place, "severity": 2, "message": "Use sum"} for place in ranges]
    send(method="textDocument/publishDiagnostics", params={"uri": document["uri"], "diagnostics": found})


while header := sys.stdin.buffer.readline():
    while sys.stdin.buffer.readline().strip():
        pass
    message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
    method, params = message.get("method"), message.get("params")
    if method == "textDocument/didOpen":
        lint(params["textDocument"], params["textDocument"]["text"])
    elif method == "textDocument/didChange":
        lint(params["textDocument"], params["contentChanges"][-1]["text"])
    elif "id" in message:
        send(id=message["id"], result={"capabilities": {"textDocumentSync": 1}} if method == "initialize" else None)
