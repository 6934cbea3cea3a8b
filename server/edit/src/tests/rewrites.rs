//! Putting plain code where it belongs. In a fixture, `«` and `»` mark the scope.

use seed_grammars::{Import, Item};

use super::source;
use crate::rewrite::{self, Subject, TestSetting};
use crate::{Ending, Reply};

type Rewrite = fn(&Subject<'_>, &Reply<'_>) -> seed_protocol::Result<String>;

fn run(how: Rewrite, path: &str, fixture: &str, name: Option<&str>, code: &str) -> Result<String, String> {
    let file = source(path, &fixture.replace(['«', '»'], ""));
    let range = fixture.find('«').unwrap()..fixture.find('»').unwrap() - '«'.len_utf8();
    let reply = format!("Here:\n````\n{code}````\n");
    how(&Subject { file: &file, range, name, instruction: None }, &Reply::parse(&reply, Ending::Finished).unwrap())
        .map_err(|error| error.message)
}

#[track_caller]
fn check(path: &str, fixture: &str, name: Option<&str>, code: &str, expected: &str) {
    assert_eq!(run(rewrite::rewritten, path, fixture, name, code).as_deref(), Ok(expected));
}

const CLASS: &str = "\"\"\"Carts.\"\"\"\n\nimport os\n\n\nclass Cart:\n    def other(self):\n        return 1\n\n«    @cached\n    def total(self):\n        \"\"\"Add up.\"\"\"\n        return old()\n»";

#[test]
fn a_method_comes_back_in_any_shape() {
    let expected = CLASS.replace(['«', '»'], "").replace("old()", "new()");
    for code in [
        "def total(self):\n    return new()\n",
        "    @cached\n    def total(self):\n        \"\"\"Add up.\"\"\"\n        return new()\n",
        "import os\n\nclass Cart:\n    def other(self):\n        return 1\n\n    def total(self):\n        return new()\n\ncart = Cart()\nprint(cart.total())\n",
        "def total(self):\n\treturn new()\n",
        "def total(self):\n  return new()\n",
    ] {
        check("a.py", CLASS, Some("total"), code, &expected);
        check("a.py", &CLASS.replace('\n', "\r\n"), Some("total"), code, &expected.replace('\n', "\r\n"));
    }
}

#[test]
fn imports_and_helpers_go_where_they_belong() {
    let code = "import os, re\nRATE = 2\n\ndef helper():\n    return RATE\n\ndef total(self):\n    return helper() + self._more()\n\ndef _more(self):\n    return re\n";
    let expected = CLASS
        .replace(['«', '»'], "")
        .replace("os\n\n\n", "os\nimport re\n\n\nRATE = 2\n\n\ndef helper():\n    return RATE\n\n\n")
        .replace("old()\n", "helper() + self._more()\n\n    def _more(self):\n        return re\n");
    check("a.py", CLASS, Some("total"), code, &expected);
    check(
        "a.ts",
        "'use client';\n\nexport class A {\n«  async run(): Promise<void> {\n    old();\n  }\n»}\n",
        Some("run"),
        "import { b } from './b';\n\nfunction helper() {\n  b();\n}\n\nasync run(): Promise<void> {\n  helper();\n}\n",
        "'use client';\n\nimport { b } from './b';\n\nfunction helper() {\n  b();\n}\n\nexport class A {\n  async run(): Promise<void> {\n    helper();\n  }\n}\n",
    );
    check(
        "a.go",
        "package a\n\nimport (\n\t\"fmt\"\n)\n\n«func F() {\n\tfmt.Println()\n}\n»",
        Some("F"),
        "package main\n\nimport (\n    \"fmt\"\n    \"os\"\n)\n\nfunc F() {\n    fmt.Fprintln(os.Stdout)\n}\n",
        "package a\n\nimport (\n\t\"fmt\"\n\t\"os\"\n)\n\nfunc F() {\n\tfmt.Fprintln(os.Stdout)\n}\n",
    );
}

#[test]
fn export_and_doc_comments_stay_once() {
    let fixture = "/** Docs. */\n«export const f = (a) => {\n  return a;\n};\n»";
    for code in [
        "const f = (a) => a;\n",
        "/** Docs. */\nexport const f = (a) => a;\n",
        "// a.js\nconst f = (a) => a;\n\nconsole.log(f(1));\n",
    ] {
        check("a.js", fixture, Some("f"), code, "/** Docs. */\nexport const f = (a) => a;\n");
    }
    check(
        "a.rs",
        "impl A {\n«    #[inline]\n    pub fn f() -> u8 {\n        return 1;\n    }\n»}\n",
        Some("f"),
        "fn f() -> u8 {\n    1\n}\n",
        "impl A {\n    #[inline]\n    pub fn f() -> u8 {\n        1\n    }\n}\n",
    );
    check(
        "a.js",
        "x = {\n«  f() {\n    old();\n  },\n»  g: 1,\n};\n",
        Some("f"),
        "f() {\n  now();\n},\n",
        "x = {\n  f() {\n    now();\n  },\n  g: 1,\n};\n",
    );
}

#[test]
fn the_inside_of_a_string_keeps_its_indentation() {
    let fixture =
        "class A:\n«    def f(self):\n        text = '''\n        a\n          b\n        '''\n        return text\n»";
    let code = "def f(self):\n    return '''\n    a\n      b\n    '''\n";
    check(
        "a.py",
        fixture,
        Some("f"),
        code,
        "class A:\n    def f(self):\n        return '''\n        a\n          b\n        '''\n",
    );
}

#[test]
fn a_selection_comes_back_alone_or_with_what_is_around_it() {
    let fixture = "import os\n\n\ndef f(a):\n    first()\n«    b = 1\n    c = 2\n»    last()\n";
    let expected = "import os\n\n\ndef f(a):\n    first()\n    b, c = 1, 2\n    last()\n";
    for code in [
        "b, c = 1, 2\n",
        "first()\nb, c = 1, 2\nlast()\n",
        "import os\n\nb, c = 1, 2\n",
        "def f(a):\n    first()\n    b, c = 1, 2\n    last()\n",
    ] {
        check("a.py", fixture, None, code, expected);
    }
}

#[test]
fn what_would_lose_or_misplace_code_is_refused() {
    for (fixture, name, code, words) in [
        (CLASS, Some("total"), "\n", "no code"),
        (CLASS, Some("total"), "return new()\n", "syntax error"),
        (CLASS, Some("total"), "def total(self):\n    a = 1\nreturn a\n", "syntax error"),
        (CLASS, Some("total"), "def unrelated(self):\n    return 1\n", "does not hold"),
        (CLASS, Some("total"), "def total(self):\n    return 1\ndef total(self):\n    return 2\n", "more than one"),
        (
            CLASS,
            Some("total"),
            "def other(self):\n    return 9\ndef total(self):\n    return self.other()\n",
            "outside the scope",
        ),
        (CLASS, Some("total"), "from x import os\ndef total(self):\n    return os\n", "from elsewhere"),
        ("«def a():\n    return b()\n\n\ndef b():\n    pass\n»", None, "def a():\n    return b()\n", "leaves out `b`"),
    ] {
        let outcome = run(rewrite::rewritten, "a.py", fixture, name, code);
        assert!(outcome.as_ref().is_err_and(|message| message.contains(words)), "{code}: {outcome:?}");
    }
}

#[test]
fn documentation_is_taken_alone_in_each_style() {
    for (path, fixture, code, expected) in [
        (
            "a.py",
            "class A:\n«    def f(self):  # note\n        # why\n        return 1\n»",
            "def f(self):\n    \"\"\"One.\n\n    More.\n    \"\"\"\n    return 2\n",
            "class A:\n    def f(self):  # note\n        \"\"\"One.\n\n        More.\n        \"\"\"\n        # why\n        return 1\n",
        ),
        (
            "a.py",
            "«def f():\n    'Old.'\n    pass\n»",
            "\"\"\"New.\"\"\"\n",
            "def f():\n    \"\"\"New.\"\"\"\n    pass\n",
        ),
        (
            "a.ts",
            "class A {\n«  @log\n  f() {}\n»}\n",
            "/**\n * One.\n */\nf() { return 2 }\n",
            "class A {\n  /**\n   * One.\n   */\n  @log\n  f() {}\n}\n",
        ),
        (
            "a.rs",
            "«#[inline]\nfn f() {}\n»",
            "/// One.\n///\n/// More.\nfn f() { 1 }\n",
            "/// One.\n///\n/// More.\n#[inline]\nfn f() {}\n",
        ),
        (
            "a.go",
            "package a\n\n«func (a *A) f() {}\n»",
            "// f does it.\nfunc (a *A) f() {}\n",
            "package a\n\n// f does it.\nfunc (a *A) f() {}\n",
        ),
        (
            "A.java",
            "class A {\n«    void f() {}\n»}\n",
            "/** One. */\nvoid f() { g(); }\n",
            "class A {\n    /** One. */\n    void f() {}\n}\n",
        ),
    ] {
        assert_eq!(run(rewrite::documented, path, fixture, Some("f"), code).as_deref(), Ok(expected));
        assert_eq!(
            rewrite::docs_only(&source(path, &fixture.replace(['«', '»'], "")), &source(path, expected)).as_deref(),
            Ok(expected)
        );
    }
}

#[test]
fn another_function_s_documentation_is_refused() {
    let docs = "/** Returns the first value if the second is deeply equal to it, and a copy otherwise. */\n";
    let outcome = run(
        rewrite::documented,
        "a.ts",
        &format!("{docs}function g() {{}}\n«function f() {{}}\n»"),
        Some("f"),
        &format!("{docs}function f() {{}}\n"),
    );
    assert!(outcome.unwrap_err().contains("copies"));
}

fn with_tests(path: &str, existing: &str, imports: Vec<Import>, code: &str) -> String {
    let setting = TestSetting { imports, subjects: vec!["total".into()], ..TestSetting::default() };
    let (old, reply) = (source(path, existing), format!("```\n{code}```\nRun it:\n```sh\nmake test\n```\n"));
    let text = rewrite::add_tests(&old, &setting, &Reply::parse(&reply, Ending::Finished).unwrap()).unwrap();
    crate::check::only_adds_tests(&crate::FileChange::edit(&old, &text)).unwrap();
    text
}

#[test]
fn new_tests_join_the_old_ones_with_the_right_imports() {
    let existing = "import os\n\n\ndef test_a():\n    assert os\n\n\nif __name__ == '__main__':\n    main()\n";
    let code = "import json\nfrom guess import total\n\ndef total():\n    pass\n\ndef test_a():\n    with pytest.raises(E):\n        total()\n";
    assert_eq!(
        with_tests(
            "test_a.py",
            existing,
            vec![Import::new("pytest", Item::Package, "pytest"), Import::named("shop", "total")],
            code
        ),
        existing
            .replace("os\n\n\ndef", "os\nimport pytest\nfrom shop import total\n\n\ndef")
            .replace("if __", "def test_a_2():\n    with pytest.raises(E):\n        total()\n\n\nif __")
    );
    let imports = ["it", "expect", "describe"]
        .map(|name| Import::named("vitest", name))
        .into_iter()
        .chain([Import::named("./a", "total")])
        .collect();
    assert_eq!(
        with_tests(
            "a.test.ts",
            "import { it } from 'vitest'\n\nit('a', () => {})\n",
            imports,
            "import { expect } from 'chai';\nimport total from '../a';\nit('b', () => expect(total()));\n"
        ),
        "import { it } from 'vitest'\nimport { expect } from 'vitest'\nimport { total } from './a'\n\nit('a', () => {})\n\nit('b', () => expect(total()));\n"
    );
}

#[test]
fn rust_s_tests_go_in_its_module_and_java_s_in_its_class() {
    let add = |text: &str, name: &str| {
        with_tests(
            "a.rs",
            text,
            vec![Import::new("super", Item::Star, "")],
            &format!("#[cfg(test)]\nmod tests {{\n    use super::*;\n    #[test]\n    fn {name}() {{}}\n}}\n"),
        )
    };
    let once = add("fn total() {}\n", "a");
    assert_eq!(
        once,
        "fn total() {}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn a() {}\n}\n"
    );
    assert_eq!(add(&once, "b"), once.replace("a() {}\n", "a() {}\n\n    #[test]\n    fn b() {}\n"));
    assert_eq!(
        with_tests(
            "ATest.java",
            "class ATest {\n  @Test\n  void a() {}\n}\n",
            Vec::new(),
            "public class Other {\n    @Test\n    void b() {}\n}\n"
        ),
        "class ATest {\n  @Test\n  void a() {}\n\n  @Test\n  void b() {}\n}\n"
    );
}
