use seed_protocol::Intent;

use super::Fixture;

/// `expected` is the scope's name, or `-` for none, followed by its lines.
#[track_caller]
fn check_for(intent: Intent, name: &str, text: &str, expected: &str) {
    let scope = Fixture::new(&format!("//- {name}\n{text}")).scope(intent).unwrap();
    assert_eq!(
        format!("{} {}-{}", scope.name.as_deref().unwrap_or("-"), scope.span().start(), scope.span().end()),
        expected,
        "{text}"
    );
}

#[track_caller]
fn check(name: &str, text: &str, expected: &str) {
    check_for(Intent::CodeRefactor, name, text, expected);
}

/// Runs `check` once for each `|` in `text`, with the cursor at that mark.
#[track_caller]
fn check_each(name: &str, text: &str, expected: &[&str]) {
    assert_eq!(text.matches('|').count(), expected.len());
    for ((at, _), expected) in text.match_indices('|').zip(expected) {
        check(name, &format!("{}$0{}", &text[..at], &text[at..]).replace('|', ""), expected);
    }
}

#[test]
fn a_cursor_means_the_definition_around_it() {
    check_each(
        "a.py",
        "class |A:\n    x = |1\n\n|    @wrap|\n    async def f(self):\n|\n        def g():\n            return|\n        return lambda: |g\n\ny = |2\n",
        &["A 1-9", "A 1-9", "f 4-9", "f 4-9", "f 4-9", "g 7-8", "f 4-9", "- 11-11"],
    );
    check_each(
        "a.tsx",
        "/** |Docs. */\n|export const App = () => {\n  list.map((x) => |<b>{x}</b>);\n};|\nclass A {\n  |@log\n  run() {|}\n  on = () => |1;\n}\nconst o = {\n  f() { |},\n};\n",
        &["App 2-4", "App 2-4", "App 2-4", "App 2-4", "run 6-7", "run 6-7", "on 8-8", "f 11-11"],
    );
    check_each("a.rs", "impl |A {\n    |#[inline]\n    fn f() {\n        |\n    }\n}\n", &["A 1-6", "f 2-5", "f 2-5"]);
    check("a.go", "package a\n\nfunc (a *A) Run() {\n\t$0\n}\n", "Run 3-5");
    check("A.java", "class A {\n  @Override\n  public void run() { $0 }\n}\n", "run 2-3");
    check("a.c", "static char *\nname(void)\n{\n  $0return 0;\n}\n", "name 1-5");
    check("a.cpp", "template <class T>\nint A::run(T &a) const {\n  $0return 0;\n}\n", "run 1-4");
}

#[test]
fn a_selection_means_the_whole_statements_that_it_touches() {
    let python = "def f():\n    a = $01\n    if a:\n        b$0 = 2\n        c = 3\n    return a\n";
    check("a.py", python, "- 2-5");
    check_for(Intent::DocGeneration, "a.py", python, "f 1-6");
    check("a.py", "$0def f():\n    pass\n$0\ndef g():\n    pass\n", "f 1-2");
    check("a.py", "def f():\n    $0pass\n\ndef $0g():\n    pass\n", "- 1-5");
    check("a.js", "function f() {\n  call($01,\n    2$0,\n  );\n}\n", "- 2-4");
    check("a.lua", "a = 1\nb$0 = 2\nc =$0 3\n", "- 2-3");
    check_for(Intent::TestGeneration, "a.py", "def f():\n    def g():\n        $0pass\n", "f 1-3");
}

#[test]
fn half_typed_code_still_has_a_scope() {
    check("a.py", "def a():\n    pass\n\ndef f(x):\n    y = call(x, $0\n    return y\n\ndef g():\n    pass\n", "f 4-6");
    check("a.py", "class A:\n    def f(self):\n        if self.$0\n\n    def g(self):\n        pass\n", "f 2-3");
    check("a.ts", "function f() {\n  const a = g({ $0\n}\n\nfunction h() {\n  return 1;\n}\n", "f 1-3");
}

#[test]
fn a_place_with_no_code_says_so() {
    for fixture in ["//- a.py\na = 1\n$0\nb = 2\n", "//- a.lua\na$0 = 1\n", "//- a.py\n$0"] {
        assert!(Fixture::new(fixture).scope(Intent::CodeRefactor).is_err(), "{fixture}");
    }
}
