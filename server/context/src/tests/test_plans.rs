use seed_edit::Files as _;
use seed_grammars::Import;
use seed_protocol::Intent;

use super::Fixture;
use crate::testing::TestPlan;

fn plan(fixture: &str) -> Result<String, String> {
    let fixture = Fixture::new(fixture);
    let scope = fixture.scope(Intent::TestGeneration).unwrap();
    let TestPlan { file, framework, setting } =
        TestPlan::for_scope(&fixture.snapshot, &scope, None).map_err(|error| error.to_string())?;
    let own: Vec<_> =
        setting.imports.iter().filter(|import| setting.subjects.contains(&import.local)).take(1).cloned().collect();
    Ok(format!(
        "{} | {framework} | {}",
        fixture.snapshot.name(&file),
        Import::write(scope.file.language.unwrap().family(), &own, setting.style).concat()
    ))
}

#[test]
fn python() {
    let code = "class Cart:\n    def $0total(self): pass\n";
    for (files, expected) in [
        ("//- cart.py", "test_cart.py | pytest | from cart import Cart"),
        (
            "//- api/pyproject.toml\n//- api/src/shop/__init__.py\n//- api/src/shop/cart.py",
            "api/tests/test_cart.py | pytest | from shop.cart import Cart",
        ),
        (
            "//- test/test_a.py\nclass A(unittest.TestCase): pass\n//- shop/cart.py",
            "test/test_cart.py | unittest | from shop.cart import Cart",
        ),
        (
            "//- shop/a_test.py\n//- shop/__init__.py\n//- shop/cart.py",
            "shop/cart_test.py | pytest | from shop.cart import Cart",
        ),
        (
            "//- tests/unit/test_cart.py\nimport shop.cart\n//- shop/cart.py",
            "tests/unit/test_cart.py | pytest | from shop.cart import Cart",
        ),
        (
            "//- tests/test_cart.py\nimport old.cart\n//- old/cart.py\n//- shop/cart.py",
            "tests/test_shop_cart.py | pytest | from shop.cart import Cart",
        ),
    ] {
        assert_eq!(plan(&format!("{files}\n{code}")).as_deref(), Ok(expected));
    }
}

#[test]
fn ecma() {
    let code = "export function $0total() { return 1; }\n";
    for (files, expected) in [
        ("//- src/cart.ts", "src/cart.test.ts | node:test | import { total } from \"./cart.ts\";"),
        (
            "//- package.json\n{\"devDependencies\": {\"vitest\": \"1\"}}\n//- test/a.spec.ts\n//- src/cart.ts",
            "test/cart.spec.ts | vitest | import { total } from \"../src/cart\";",
        ),
        (
            "//- jest.config.js\n//- src/a/__tests__/a.test.js\n//- src/b/cart.js",
            "src/b/__tests__/cart.test.js | jest | import { total } from \"../cart\";",
        ),
        (
            "//- vitest.config.ts\n//- cart.ts\nimport './a.js'",
            "cart.test.ts | vitest | import { total } from './cart.js'",
        ),
    ] {
        assert_eq!(plan(&format!("{files}\n{code}")).as_deref(), Ok(expected));
    }
    let commonjs = "//- cart.js\nfunction $0total() {}\nmodule.exports = total;\n";
    assert_eq!(plan(commonjs).as_deref(), Ok("cart.test.js | node:test | const total = require(\"./cart\");"));
    assert!(plan("//- cart.ts\nfunction $0total() {}\n").unwrap_err().contains("not exported"));
}

#[test]
fn compiled_languages() {
    for (fixture, expected) in [
        ("//- src/cart.rs\nfn $0f() {}\n", "src/cart.rs | cargo test | "),
        ("//- a/cart.go\npackage a\nfunc $0F() {}\n", "a/cart_test.go | go test | "),
        ("//- pom.xml\n//- src/main/java/a/Cart.java\nclass $0Cart {}\n", "src/test/java/a/CartTest.java | junit5 | "),
        (
            "//- test/a_test.cpp\n#include <gtest/gtest.h>\n//- src/cart.cpp\nvoid $0f() {}\n",
            "test/cart_test.cpp | googletest | ",
        ),
    ] {
        assert_eq!(plan(fixture).as_deref(), Ok(expected));
    }
}
