use seed_edit::{Change, FileChange};
use seed_protocol::Intent;

use super::Fixture;
use crate::{broken_callers, undefined_names};

/// The undefined names and the broken callers, after some text in the cursor's file is replaced.
fn after(fixture: &str, from: &str, to: &str) -> (String, String) {
    let fixture = Fixture::new(fixture);
    let file = fixture.scope(Intent::CodeRefactor).unwrap().file;
    let change = Change::new([FileChange::edit(&file, &file.text.replace(from, to))]);
    let (before, after) = (&fixture.snapshot, &fixture.snapshot.with_change(&change));
    let broken: Vec<_> = broken_callers(before, after, &change).iter().map(ToString::to_string).collect();
    (undefined_names(before, after, &change).join(" "), broken.join(" "))
}

#[test]
fn only_names_that_nothing_defines_are_reported() {
    let python = "//- a.py\nimport os\n\ndef $0f(a):\n    b = injected\n    pass\n    return b\n\ndef g():\n    return os\n//- b.py\ndef real(): pass\n";
    for (from, to, expected) in [
        (
            "pass",
            "with open(a) as (c, d): print([e for e in c if (k := e)], d, g(x=1), os.nope, injected, lambda *z: z)",
            "",
        ),
        ("pass", "reduce(a, f'{missing}')", "missing reduce"),
        ("    b = injected\n", "", "b"),
        ("import os\n", "", "os"),
        ("pass", "from b import real, invented; real(invented)", "invented"),
    ] {
        assert_eq!(after(python, from, to).0, expected, "{to}");
    }
    let tsx = "//- a.tsx\nfunction $0f<T>(a: T) {\n  HERE;\n}\n";
    assert_eq!(after(tsx, "HERE", "for (const [k, { v = 1, ...r }] of Object.entries(a as Record<string, T>)) console.log(<div id={k}>{v}{r}</div>, undefined)").0, "");
    assert_eq!(after(tsx, "HERE", "const b: Nope = <Gone x={{ short }}/>").0, "Gone Nope short");
    assert_eq!(
        after(
            "//- a.rs\nfn $0f(a: u8) {\n    HERE;\n}\n",
            "HERE",
            "if let Some(b) = std::cmp::max(a, nope) { println!(\"{}\", b) }"
        )
        .0,
        "nope"
    );
    assert_eq!(
        after(
            "//- a.go\npackage a\nfunc $0f() {\n\tHERE\n}\n//- b.go\npackage a\nfunc g() {}\n",
            "HERE",
            "for _, v := range g() { strings.Join(v, len(v)) }"
        )
        .0,
        "strings"
    );
}

#[test]
fn a_caller_is_broken_when_its_call_no_longer_fits() {
    let fixture = "//- a.py\ndef $0f(a, b=1):\n    pass\n//- b.py\nfrom a import f\nf(1)\nf(1, b=2)\n";
    for (to, expected) in [
        ("def f(a, b=1, c=2)", ""),
        ("def f(x, *, b=1)", ""),
        ("def f(a, b)", "b.py:2"),
        ("def f(a, c=1)", "b.py:3"),
        ("def f(b=1, a=2)", "b.py:2 b.py:3"),
        ("async def f(a, b=1)", "b.py:2 b.py:3"),
        ("def g(a, b=1)", "b.py:1 b.py:2 b.py:3"),
    ] {
        assert_eq!(after(fixture, "def f(a, b=1)", to).1, expected, "{to}");
    }
}

#[test]
fn a_name_that_is_imported_for_type_checking_cannot_be_called() {
    let python = "//- a.py\nfrom typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from pathlib import Path\ndef $0f(a):\n    HERE\n";
    for (to, expected) in
        [("return Path(a)", "Path"), ("b: Path = a", ""), ("from pathlib import Path\n    Path(a)", "")]
    {
        assert_eq!(after(python, "HERE", to).0, expected, "{to}");
    }
    assert_eq!(
        after("//- a.ts\nimport type { A } from 'a';\nfunction $0f() {\n  HERE;\n}\n", "HERE", "new A()").0,
        "A"
    );
}

#[test]
fn an_import_or_a_use_of_a_removed_constant_is_broken() {
    let python = "//- a.py\nLIMIT = 1\ndef $0f(): pass\n//- b.py\nfrom a import LIMIT\n//- c.py\nimport a\nprint(a.LIMIT)\n//- d.py\nLIMIT = 2\nprint(LIMIT)\n";
    assert_eq!(after(python, "LIMIT", "MOST").1, "b.py:1 c.py:2");
    assert_eq!(after(python, "LIMIT = 1", "from limits import LIMIT").1, "");
    let script = "//- a.ts\nexport const LIMIT = 1;\nfunction $0f() {}\n//- b.ts\nimport { LIMIT } from './a';\n";
    assert_eq!(after(script, "LIMIT", "MOST").1, "b.ts:1");
}
