//! From the menu to a landed edit.

use serde_json::json;

use crate::support::*;

#[test]
fn the_menu_names_the_scope_and_keeps_its_order() {
    let (project, backend) = (Project::new(&[("cart.py", CART)]), Backend::saying(&[""]));
    let mut editor = Editor::start(&project, &backend.settings("openai", "auto"));
    editor.open("cart.py");
    while !editor.titles("cart.py", &cursor(5, 0))[0].contains('`') {}
    let expected = [
        "Refactor",
        "Generate Test for",
        "Document",
        "Security Audit of",
        "Explain",
        "Refactor and Test",
        "Careful Refactor",
    ]
    .map(|title| format!("Seed: {title} `total`"));
    assert_eq!(editor.titles("cart.py", &cursor(5, 0)), expected);
    assert_eq!(
        editor.titles("cart.py", &span((4, 0), (6, 3)))[..2],
        ["Seed: Refactor", "Seed: Generate Test for `total`"]
    );
    assert!(editor.actions_with("cart.py", &cursor(5, 0), json!({"diagnostics": [], "triggerKind": 2})).is_empty());
    assert!(editor.actions_with("cart.py", &cursor(5, 0), json!({"diagnostics": [], "only": ["quickfix"]})).is_empty());
    assert!(backend.requests().is_empty());
}

#[test]
fn a_refactor_lands_through_every_adapter_as_minimal_edits() {
    for kind in ["openai", "anthropic", "ollama"] {
        let (project, backend) = (Project::new(&[("cart.py", CART)]), Backend::saying(&[&fenced(SHORT_TOTAL)]));
        let mut editor = Editor::start(&project, &backend.settings(kind, "auto"));
        editor.open("cart.py");
        editor.pick("cart.py", &cursor(5, 0), "Refactor");
        assert_eq!(
            editor.expect("Applied Refactor `total` (parsed, untested: `seed trust` lets tests run; test/scripted)"),
            3
        );
        assert_eq!(editor.text("cart.py"), SHORT_CART);
        assert_eq!(project.read("cart.py"), CART, "it stays unsaved");
        assert_eq!(editor.edits[0]["documentChanges"][0]["edits"][0]["range"], span((4, 6), (7, 28)));
        assert!(!backend.requests()[0].prompt().contains("def other"));

        assert!(editor.marks("cart.py").is_empty());
    }
}

#[test]
fn emoji_cjk_crlf_and_unsaved_text_all_keep_their_places() {
    let text = "def greet(名前):\r\n    return '😀 你好' + str(名前)\r\n";
    let (project, backend) =
        (Project::new(&[("a b/é [id].py", &format!("\u{feff}{text}"))]), Backend::replacing("str(名前)", "repr(名前)"));
    let mut editor = Editor::start(&project, &backend.settings("seed", "auto"));
    editor.open("a b/é [id].py");
    editor.type_text("a b/é [id].py", &cursor(1, 14), "🎉");
    editor.pick("a b/é [id].py", &cursor(1, 5), "Refactor");
    editor.expect("Applied");
    assert_eq!(editor.text("a b/é [id].py"), "def greet(名前):\r\n    return '😀🎉 你好' + repr(名前)\r\n");
    let request = &backend.requests()[0];
    assert_eq!(request.headers["x-seed-version"], "2.1");
    assert_eq!(request.body["target_function"], "greet");
    assert_eq!(request.body["context_scope"]["line_ranges"], json!([{"start": 1, "end": 2}]));
}

#[test]
fn tests_go_to_a_new_file_in_every_editor() {
    let reply = fenced("from your_module import total\n\ndef test_total():\n    assert total([1.5]) == 1\n");
    for name in ["vscode", "neovim", "helix", "emacs", "bare"] {
        let project = Project::new(&[("pyproject.toml", ""), ("src/shop/__init__.py", ""), ("src/shop/cart.py", CART)]);
        let backend = Backend::saying(&[&reply]);
        let mut editor = Editor::like(name, &project, &backend.settings("openai", "auto"));
        editor.open("src/shop/cart.py");
        editor.pick("src/shop/cart.py", &cursor(4, 4), "Generate Test");
        editor.expect("Applied");
        assert_eq!(
            editor.text("tests/test_cart.py"),
            "from shop.cart import total\n\n\ndef test_total():\n    assert total([1.5]) == 1\n",
            "{name}"
        );
        assert_eq!(editor.shown, [project.root.join("tests/test_cart.py")]);
        editor.pick("src/shop/cart.py", &cursor(4, 4), "Undo");
        editor.expect("Undid");
        assert!(!project.has("tests"), "{name}");
    }
}

#[test]
fn a_closed_test_file_opens_at_the_new_test() {
    let old = "import os\n\n\ndef test_os():\n    assert os.sep\n";
    let project = Project::new(&[("pyproject.toml", ""), ("cart.py", CART), ("tests/test_cart.py", old)]);
    let backend =
        Backend::saying(&[&fenced("from cart import total\n\ndef test_total():\n    assert total([1.5]) == 1\n")]);
    let mut editor = Editor::like("neovim", &project, &backend.settings("openai", "auto"));
    editor.open("cart.py");
    editor.pick("cart.py", &cursor(4, 4), "Generate Test");
    editor.expect("Save tests/test_cart.py");
    let line = editor.text("tests/test_cart.py").lines().position(|line| line == "def test_total():").unwrap();
    assert_eq!(editor.shown_at["start"], json!({"line": line, "character": 0}));
}

#[test]
fn document_takes_only_the_documentation() {
    let reply = fenced("/** Doubles a number. */\nfunction double(n: number) {\n  return n + n;\n}\n");
    let (project, backend) =
        (Project::new(&[("a.ts", "export const double = (n: number) => n * 2;\n")]), Backend::saying(&[&reply]));
    let mut editor = Editor::start(&project, &backend.settings("openai", "checked"));
    editor.open("a.ts");
    editor.pick("a.ts", &cursor(0, 0), "Document");
    editor.expect("Applied");
    assert_eq!(editor.text("a.ts"), "/** Doubles a number. */\nexport const double = (n: number) => n * 2;\n");
}

#[test]
fn explain_opens_a_report_outside_the_project() {
    let (project, backend) = (Project::new(&[("cart.py", CART)]), Backend::saying(&["<think>hm</think>It adds."]));
    let mut editor = Editor::start(&project, &backend.settings("openai", "auto"));
    editor.open("cart.py");
    editor.pick("cart.py", &cursor(4, 4), "Explain");
    editor.expect("is open");
    assert!(editor.shown[0].starts_with(&project.home));
    assert!(std::fs::read_to_string(&editor.shown[0]).unwrap().starts_with("# Explain `total`\n\nIt adds.\n"));
}

#[test]
fn a_seed_comment_is_the_instruction_and_the_edit_removes_it() {
    for line in [3, 4] {
        let (project, backend) = (Project::new(&[("cart.py", CART)]), Backend::saying(&[&fenced(SHORT_TOTAL)]));
        let mut editor = Editor::start(&project, &backend.settings("openai", "auto"));
        editor.open("cart.py");
        editor.type_text("cart.py", &cursor(line, 0), "# seed: use sum\n");
        while editor.titles("cart.py", &cursor(6, 4))[0] != "Seed: \"use sum\"" {}
        editor.pick("cart.py", &cursor(line, 4), "\"use sum\"");
        editor.expect("Applied");
        assert_eq!(editor.text("cart.py"), SHORT_CART);
        assert_has(backend.requests()[0].prompt(), "The user asks: use sum");
    }
}

#[test]
fn fix_sends_the_diagnostic() {
    let (project, backend) = (Project::new(&[("cart.py", CART)]), Backend::saying(&[&fenced(SHORT_TOTAL)]));
    let mut editor = Editor::start(&project, &backend.settings("openai", "auto"));
    editor.open("cart.py");
    let context =
        json!({"triggerKind": 2, "diagnostics": [{"range": span((5, 4), (5, 7)), "message": "Use {{sum}} & go"}]});
    let actions = editor.actions_with("cart.py", &cursor(5, 5), context);
    assert_eq!(
        (actions.len(), &actions[0]["title"], &actions[0]["kind"]),
        (1, &json!("Seed: Fix \"Use {{sum}} & go\""), &json!("quickfix"))
    );
    editor.run_action(&actions[0]);
    editor.expect("Applied Fix `total`");
    assert_has(backend.requests()[0].prompt(), "at `for price in prices:`: Use {{sum}} & go");
}

#[test]
fn an_untitled_buffer_a_lone_file_and_another_language_all_work() {
    let project = Project::new(&[("notes.rb", "a = 1\n  b = 2\nc = 3\n")]);
    let backend = Backend::saying(&[&fenced(SHORT_TOTAL), &fenced("b = 4\n")]);
    let mut editor = Editor::with_params(
        &project,
        json!({"capabilities": {}, "initializationOptions": {"seed": backend.settings("openai", "auto")}}),
    );
    editor.open_text("untitled:Untitled-1", "python", CART);
    editor.pick("untitled:Untitled-1", &cursor(4, 4), "Refactor");
    editor.expect("Applied");
    assert_eq!(editor.text("untitled:Untitled-1"), SHORT_CART);
    editor.pick("untitled:Untitled-1", &cursor(4, 4), "Generate Test");
    assert_eq!(editor.expect("Save it first"), 1);
    editor.open("notes.rb");
    editor.pick("notes.rb", &span((1, 0), (2, 0)), "Refactor");
    editor.expect("not parsed");
    assert_eq!(editor.text("notes.rb"), "a = 1\n  b = 4\nc = 3\n");
}

#[test]
fn each_workspace_folder_is_a_project_of_its_own() {
    let project = Project::new(&[
        ("one/cart.py", CART),
        ("two/deep/cart.py", CART),
        ("one/seed-config.yaml", "exclude: [cart.py]"),
    ]);
    let backend = Backend::replacing("result", "amount");
    let mut editor = Editor::start(&project, &backend.settings("seed", "auto"));
    let added = ["one", "two"].map(|name| json!({"uri": editor.uri(name), "name": name}));
    editor.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": added, "removed": []}}));
    for (name, words) in [("one/cart.py", "`exclude`"), ("two/deep/cart.py", "Applied")] {
        editor.open(name);
        editor.pick(name, &cursor(4, 4), "Refactor");
        editor.expect(words);
    }
    assert_eq!(backend.requests()[0].body["workspace_root"], json!(project.root.join("two")));
}

#[test]
fn helix_can_type_the_command_by_hand() {
    let (project, backend) = (Project::new(&[("cart.py", CART)]), Backend::saying(&[&fenced(SHORT_TOTAL)]));
    let mut editor = Editor::start(&project, &backend.settings("openai", "auto"));
    editor.open("cart.py");
    editor.command("seed.run", json!(["cart.py", 5, 5, "use sum"]));
    editor.expect("Applied Edit `total`");
    assert_eq!(editor.text("cart.py"), SHORT_CART);
}

#[test]
fn a_scope_that_comes_back_unchanged_is_nothing_to_improve() {
    let (project, backend) = (Project::new(&[("a.py", SHORT_TOTAL)]), Backend::saying(&[&fenced(SHORT_TOTAL)]));
    let mut editor = Editor::start(&project, &backend.settings("openai", "auto"));
    editor.open("a.py");
    editor.pick("a.py", &cursor(0, 0), "Refactor");
    assert_eq!(editor.expect("Nothing to improve in `total`"), 3);
    assert_eq!((backend.requests().len(), editor.edits.len()), (1, 0));
}
