def _seed_record(name: str, call: "object") -> None:
    """Appends what a call gives to the report, where a test could compare with it."""
    import ast
    import builtins
    import json
    import os

    seen = {"name": name}
    try:
        value = call()  # type: ignore[operator]
    except Exception as error:  # noqa: BLE001
        kind = type(error)
        if kind in (globals().get(kind.__name__), getattr(builtins, kind.__name__, None)):
            seen["raises"] = kind.__name__
    else:
        text = repr(value)
        if len(text) <= 200 and "\n" not in text and " at 0x" not in text:
            try:
                is_literal = ast.literal_eval(text) == value
            except (SyntaxError, ValueError):
                is_literal = False
            seen["literal" if is_literal else "shown"] = text if is_literal else repr(text)
    with open(os.environ["SEED_REPORT"], "a", encoding="utf-8") as report:
        report.write(json.dumps(seen, ensure_ascii=False) + "\n")
