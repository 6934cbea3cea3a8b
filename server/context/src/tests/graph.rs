use seed_protocol::Intent;

use super::Fixture;
use crate::{Graph, Related};

fn graph(fixture: &str) -> Graph {
    let fixture = Fixture::new(fixture);
    Graph::of(&fixture.snapshot, &fixture.scope(Intent::CodeRefactor).unwrap())
}

fn places(pieces: &[Related]) -> String {
    let place = |piece: &Related| {
        format!("{}@{}:{}", piece.name, piece.file.name, piece.file.lines().span_of(&piece.range).start())
    };
    let mut places: Vec<_> = pieces.iter().map(place).collect();
    places.sort();
    places.join(" ")
}

#[track_caller]
fn defines(fixture: &str, expected: &str) {
    assert_eq!(places(&graph(fixture).definitions), expected);
}

#[test]
fn imports_and_calls_are_as_written_in_order_once_each() {
    let python = graph(
        "//- a.py\nimport os.path, re as r\nfrom . import b\nfrom .c import d, e\n\ndef $0f(self):\n    return round(os.path.join(d(), d())).x().y(self.z())\n",
    );
    assert_eq!(python.imported_modules, ["os.path", "re", ".", ".c"]);
    assert_eq!(python.called_functions, ["round", "os.path.join", "d", "x", "y", "self.z"]);
    let ecma = graph(
        "//- a.ts\nimport a from 'a';\nconst b = require('b');\nexport * from './c';\nfunction $0f() { new A(b.c<T>()); }\n",
    );
    assert_eq!((ecma.imported_modules.join(" "), ecma.called_functions.join(" ")), ("a b ./c".into(), "A b.c".into()));
}

#[test]
fn python_imports() {
    defines(
        "//- src/shop/__init__.py\nfrom .rates import rate as rate_for\nfrom .tax import *\n\
         //- src/shop/rates.py\nLIMIT = 1\ndef rate(): pass\n\
         //- src/shop/tax.py\n__all__ = ['vat']\ndef vat(): pass\ndef hidden(): pass\n\
         //- src/shop/json.py\ndef dumps(): pass\n\
         //- src/shop/sub/__init__.py\n\
         //- src/shop/sub/cart.py\nimport json, shop.rates\nfrom shop import rate_for, vat, hidden\nfrom .. import rates as r\n\
         def $0f():\n    return rate_for(), vat(), hidden(), json.dumps(), r.LIMIT, shop.rates.rate()\n\
         //- other.py\ndef vat(): pass\n",
        "LIMIT@src/shop/rates.py:1 rate@src/shop/rates.py:2 vat@src/shop/tax.py:2",
    );
}

#[test]
fn a_local_name_shadows_and_a_class_s_names_do_not() {
    let defined = "def a(): pass\ndef b(): pass\ndef c(): pass\ndef d(): pass\ndef e(): pass\n";
    let method = "class K:\n    def e(self): pass\n    def $0f(self, a, x):\n        b, _ = x\n        [c() for c in x]\n        return a(), b(), e(), x.d(d=1)\n";
    defines(&format!("//- a.py\n{defined}{method}"), "e@a.py:5");
    defines(
        "//- a.js\nfunction a() {}\nfunction b() {}\nfunction c() {}\nfunction $0f({ a }) {\n  { const b = 1; b(); }\n  try { a(); } catch (c) { c(); }\n  b();\n}\n",
        "b@a.js:2",
    );
}

#[test]
fn python_methods_through_classes_and_plain_types() {
    let classes = "class A:\n    def m(self): pass\n    def n(self): pass\nclass B(A): pass\nclass C(A):\n    def m(self): pass\n\
                   class Item:\n    def p(self): pass\n    def q(self): pass\n    def r(self): pass\n    def s(self): pass\n    def t(self): pass\n    def u(self): pass\n";
    let user = "class D(B, C):\n    def __init__(self):\n        self.item = Item()\n    @property\n    def first(self) -> 'Item | None': pass\n    def n(self): pass\n\
                \x20   def $0f(self, items: list[Item], by_name: dict[str, Item], unknown):\n        self.m(), super().n(), self.item.p(), self.first.q(), unknown.s()\n\
                \x20       for item in items: item.r()\n        by_name['a'].t()\n        if isinstance(unknown, Item): unknown.u()\n";
    defines(
        &format!("//- a.py\n{classes}{user}"),
        "Item@a.py:7 first@a.py:17 m@a.py:6 n@a.py:3 p@a.py:8 q@a.py:9 r@a.py:10 t@a.py:12 u@a.py:13",
    );
}

#[test]
fn ecma_imports() {
    defines(
        "//- tsconfig.json\n{\"compilerOptions\": {\"paths\": {\"@/*\": [\"./src/*\"]}}}\n\
         //- src/lib/index.ts\nexport * from './a.js';\nexport { default as b } from './b';\n\
         //- src/lib/a.ts\nfunction hidden() {}\nexport function a(x: 1): void;\nexport function a(x) {}\n\
         //- src/lib/b.ts\nexport default function named() {}\n\
         //- src/c.js\nfunction c() {}\nmodule.exports = { c, d() {} };\n\
         //- packages/ui/package.json\n{\"name\": \"@shop/ui\", \"main\": \"dist/index.js\"}\n\
         //- packages/ui/src/index.tsx\nexport const Button = () => <b/>;\n\
         //- src/main.tsx\nimport * as lib from '@/lib';\nimport { hidden } from './lib';\nimport { Button } from '@shop/ui';\nconst { c, d } = require('./c');\n\
         function $0f() { lib.a(); lib.b(); hidden(); c(); d(); return <Button/>; }\n",
        "Button@packages/ui/src/index.tsx:1 a@src/lib/a.ts:2 c@src/c.js:1 d@src/c.js:2 named@src/lib/b.ts:1",
    );
}

#[test]
fn typescript_methods_through_fields_results_and_callbacks() {
    defines(
        "//- a.ts\nclass S {\n a() {}\n b() {}\n c() {}\n d() {}\n e() {}\n g() {}\n}\ntype Each<T> = (item: T) => void;\nfunction each(run: Each<S>) {}\n\
         class K {\n constructor(private s: S) {}\n async make(): Promise<S> {}\n async $0f(list: S[], x: any) {\n\
         this.s.a(); (await this.make()).b(); each((s) => s.c()); list.map((s) => s.d()); x.e();\n each(function (this: S) { this.g(); });\n }\n}\n",
        "S@a.ts:1 a@a.ts:2 b@a.ts:3 c@a.ts:4 d@a.ts:5 each@a.ts:10 g@a.ts:7 make@a.ts:13",
    );
}

#[test]
fn rust() {
    defines(
        "//- Cargo.toml\n[package]\nname = \"shop\"\n//- src/lib.rs\nmod cart;\nmod rates;\npub use rates::*;\n\
         //- src/rates.rs\npub const MAX: u8 = 1;\npub struct Rate { pub get: u8 }\nimpl Rate {\n    pub fn new() -> Option<Self> { None }\n    pub fn get(&self) {}\n}\npub fn round() {}\npub fn cap() {}\n\
         //- src/cart.rs\nuse crate::{MAX, Rate, round};\nstruct Cart;\nimpl Cart {\n    fn len(&self) {}\n    fn $0f(&self, v: Vec<u8>) {\n        let round = round();\n        Rate::new()?.get();\n        v.len() + MAX + super::rates::cap();\n    }\n}\n",
        "MAX@src/rates.rs:1 Rate@src/rates.rs:2 cap@src/rates.rs:8 get@src/rates.rs:5 new@src/rates.rs:4 round@src/rates.rs:7",
    );
}

#[test]
fn go() {
    defines(
        "//- go.mod\nmodule example.com/shop\n//- rates/a.go\npackage rates\ntype Rate struct{ Base }\ntype Base struct{}\nfunc New() (*Rate, error) {}\n\
         //- rates/b.go\npackage rates\nfunc (b *Base) Get() {}\nfunc helper() {}\n//- helper.go\npackage shop\nfunc helper() {}\n\
         //- cart.go\npackage shop\nimport \"example.com/shop/rates\"\nfunc $0F() {\n\trate, _ := rates.New()\n\trate.Get()\n\thelper()\n}\n",
        "Get@rates/b.go:2 New@rates/a.go:4 helper@helper.go:2",
    );
}

#[test]
fn java() {
    defines(
        "//- src/a/Rate.java\npackage a;\npublic class Rate {\n  int get() {}\n  static int of(int a) {}\n  int other() {}\n  static int of() {}\n}\n\
         //- src/b/Base.java\npackage b;\nclass Base {\n  void log() {}\n}\n\
         //- src/b/Cart.java\npackage b;\nimport a.Rate;\nclass Cart extends Base {\n  Rate rate;\n  void $0f(String s) { rate.get(); log(); Rate.of(1); s.other(); }\n}\n",
        "Rate@src/a/Rate.java:2 get@src/a/Rate.java:3 log@src/b/Base.java:3 of@src/a/Rate.java:4 rate@src/b/Cart.java:4",
    );
}

#[test]
fn c_and_cpp() {
    defines(
        "//- include/rate.h\n#ifndef R\n#define MAX 3\ntypedef struct { int a; } rate_t;\nint rate(void);\n#endif\n//- src/impl.c\nint rate(void) { return 1; }\n\
         //- src/other.c\nstatic int rate(void) { return 2; }\n//- src/main.c\n#include \"rate.h\"\nint $0f(rate_t *r) { return rate() + MAX; }\n",
        "MAX@include/rate.h:2 rate@src/impl.c:1 rate_t@include/rate.h:3",
    );
    defines(
        "//- cart.hpp\nnamespace other { int tax(); }\nnamespace shop {\ninline int tax() { return 1; }\nclass Cart {\n  int size();\n  int f();\n};\n}\n\
         //- cart.cpp\n#include \"cart.hpp\"\nnamespace shop {\nint Cart::size() { return 1; }\nint Cart::f() { $0return size() + tax(); }\n}\n",
        "Cart@cart.hpp:4 size@cart.cpp:3 tax@cart.hpp:3",
    );
}

#[test]
fn callers_are_confirmed_by_resolving() {
    let python = graph(
        "//- a.py\ndef $0total(): pass\n//- b.py\nfrom a import total as t\ndef bill():\n    t()\n//- c.py\ndef total(): pass\ndef no():\n    total()\n\
         //- test_a.py\nimport a\ndef test_it():\n    a.total()\n",
    );
    assert_eq!(places(&python.callers), "bill@b.py:2 test_it@test_a.py:2");
    let ecma = graph(
        "//- a.ts\nexport default class A {\n  $0run() {}\n}\n//- b.ts\nimport B from './a';\nit('runs', () => {\n  new B().run();\n});\nfunction no(x) { x.run(); }\n",
    );
    assert_eq!(places(&ecma.callers), "runs@b.ts:2");
}

#[test]
fn awkward_projects_end_with_a_sensible_graph() {
    defines(
        "//- a.py\nfrom b import *\nfrom b import x\nclass K(K): pass\ndef $0f():\n    y = y.z\n    return x(), y(), w(), K().m()\n//- b.py\nfrom a import *\nfrom a import x\n",
        "K@a.py:3",
    );
    let chain: String =
        (0..500).map(|n| format!("//- m{n}.ts\nexport * from './m{}';\nexport * from './m0';\n", n + 1)).collect();
    defines(
        &format!(
            "{chain}//- m500.ts\nexport function deep() {{}}\n//- a.ts\nimport {{ deep, no }} from './m0';\nfunction $0f() {{ deep(no()); }}\n"
        ),
        "deep@m500.ts:1",
    );
    defines(&format!("//- a.py\ndef g(): pass\ndef $0f():\n    return g(){}\n", ".x()".repeat(400)), "g@a.py:1");
    defines("//- a.py\ndef g(): pass\n)))(((\ndef $0f():\n    return g()\nclass :\n", "g@a.py:1");
}
