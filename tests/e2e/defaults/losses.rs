//! Documentation, later work and a file's access rights survive.

use super::*;

#[test]
fn document_shows_the_model_the_docs_and_waits_if_it_loses_some() {
    let docs = "/// Adds two numbers.\n///\n/// ```\n/// assert_eq!(add(1, 1), 2);\n/// ```\n";
    let code = "#[inline]\npub fn add(a: u8, b: u8) -> u8 {\n    a + b\n}\n";
    for (reply, reason) in
        [("/// Adds.\n", Some("drops an example")), (&docs.replace("numbers.", "numbers, or panics."), None)]
    {
        let backend = Backend::saying(&[&fenced(&format!("{reply}{code}"))]);
        let project = Project::new(&[("lib.rs", &format!("{docs}{code}"))]).configured(&only(&backend));
        let output = project.seed("run --intent doc_generation --files lib.rs --function add --apply");
        output.fails(i32::from(reason.is_some()), reason.unwrap_or("Applied"));
        assert_has(backend.requests()[0].prompt(), docs);
        assert_has(&project.read("lib.rs"), "assert_eq!(add(1, 1), 2);");
    }
}

#[test]
fn undo_refuses_to_take_away_what_later_code_needs() {
    let append = |code: &str| replace("cart.py", "    return 1", &format!("    return 1\n\n\n{code}"));
    for (edit, name, later, reason) in [
        (append("def tax(n):\n    return n"), "bill.py", "import cart\ncart.tax(1)\n", "bill.py:2"),
        (append("RATE = 1"), "bill.py", "from cart import RATE\n", "bill.py:1"),
        ("--- /dev/null\n+++ b/rates.py\n@@ -0,0 +1 @@\n+RATE = 1\n".into(), "bill.py", "import rates\n", "bill.py:1"),
        (replace("cart.py", "import math", "import math\nimport os"), "cart.py", "print(os.sep)\n", "`os`"),
    ] {
        let project = Project::new(&[("cart.py", CART), ("bill.py", "")]);
        project.seed_with("apply -", &edit).ok();
        project.write(name, &(project.read(name) + later));
        project.seed("undo").fails(1, reason);
        let mut editor = Editor::start(&project, &json!({}));
        editor.command("seed.undo", json!([]));
        editor.expect("would break later work");
        project.seed("undo --force").ok();
    }
}

#[test]
fn undo_may_bring_back_what_was_broken_before() {
    let project =
        Project::new(&[("cart.py", "def total():\n    return tax(1)\n"), ("bill.py", "from cart import tax\n")]);
    let bill = std::fs::File::options().write(true).open(project.root.join("bill.py")).unwrap();
    bill.set_modified(std::time::UNIX_EPOCH).unwrap();
    project
        .seed_with("apply -", &replace("cart.py", "def total():", "def tax(n):\n    return n\n\n\ndef total():"))
        .ok();
    project.seed("undo").ok();
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_keeps_its_access_list_through_an_edit_a_rename_and_an_undone_deletion() {
    // One other user may write, and the group may not read. A folder's default list must not be inherited either.
    let script = "import os, struct, sys
entries = [(1, 6, -1), (2, 6, 4242), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
acl = struct.pack('<I', 2) + b''.join(struct.pack('<HHi', *entry) for entry in entries)
if sys.argv[1] == 'set':
    os.setxattr('a.py', 'system.posix_acl_access', acl)
    os.setxattr('shared', 'system.posix_acl_default', acl)
else:
    assert os.getxattr(sys.argv[1], 'system.posix_acl_access') == acl
    assert 'system.posix_acl_access' not in os.listxattr('shared/c.py')";
    let project = Project::new(&[("a.py", "a = 1\n"), ("shared/c.py", "c = 1\n")]);
    let python =
        |word: &str| assert!(project.command("python3").args(["-c", script, word]).status().unwrap().success());
    python("set");
    project.seed_with("apply -", &(replace("a.py", "a = 1", "a = 2") + &replace("shared/c.py", "c = 1", "c = 2"))).ok();
    python("a.py");
    project.seed_with("apply -", "diff --git a/a.py b/b.py\nrename from a.py\nrename to b.py\n").ok();
    python("b.py");
    project.seed_with("apply -", "*** Begin Patch\n*** Delete File: b.py\n*** End Patch\n").ok();
    project.seed("undo").ok();
    python("b.py");
}
