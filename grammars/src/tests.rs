use crate::*;

fn errors(language: &str, text: &str) -> usize {
    Language::for_id(language).unwrap().syntax_errors(text).len()
}

#[test]
fn every_language_s_queries_compile_and_find_a_function() {
    let samples = [
        "def f(): pass",
        "export const f = () => 1",
        "function f() { return <a/> }",
        "function* f() {}",
        "pub fn f() {}",
        "package p\nfunc f() {}",
        "void f() {}",
        "static char *f(void) { return 0; }",
        "template <class T> T &f() { return g; }",
    ];
    assert_eq!(LANGUAGES.len(), samples.len(), "each language needs a sample");
    for (language, text) in LANGUAGES.iter().zip(samples) {
        let tree = language.parse(text);
        let definitions = Parsed::new(language, text, &tree).definitions();
        assert_eq!(definitions.len(), 1, "{language:?}");
        assert_eq!(definitions[0].0, ["f"], "{language:?}");
        assert_eq!(&text[definitions[0].1.range.clone()], text.lines().last().unwrap(), "{language:?}");
    }
}

#[test]
fn the_gate_catches_what_tree_sitter_misses() {
    for text in [
        "def f():\nreturn 1\n",
        "def f():\n    a = 1\n      b = 2\n",
        "try:\n    pass\n",
        "f(a=1, b)\n",
        "def f():\n    pass\nreturn 1\n",
        "for a in b:\n    pass\ncontinue\n",
    ] {
        assert!(errors("python", text) > 0, "{text}");
    }
    assert!(errors("typescript", "```ts\nlet a = 1;\n```\n") > 0);
    assert!(errors("go", "package p\nfunc f( {}\n") > 0);
    assert!(errors("rust", "fn f() { let a = 1 }\n") > 0);
}

#[test]
fn the_gate_passes_what_tree_sitter_flags() {
    assert_eq!(errors("python", "def f[T = int](x: T): return *[1], 2\n"), 0);
    assert_eq!(errors("typescript", "export type * from 'a';\ninterface A<in T> {}\n/*\n```\n*/\n"), 0);
    assert_eq!(errors("tsx", "const a = <a href=\"?a&b\">x & y</a>;\n"), 0);
    assert_eq!(errors("javascript", "const a = <a/>;\nawait a;\nexport {};\n"), 0);
}

#[test]
fn deep_nesting_is_an_error_and_not_a_crash() {
    for language in ["python", "typescript"] {
        assert!(errors(language, &"(".repeat(200_000)) > 0);
        assert!(errors(language, &"[".repeat(3000)) > 0);
        assert_eq!(errors(language, &format!("a = '{}'\n", "(".repeat(5000))), 0);
    }
    assert!(errors("typescript", &format!("a = {}1", "a=>".repeat(100_000))) > 0);
}
