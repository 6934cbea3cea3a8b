use super::*;

#[test]
#[ignore = "needs bubblewrap 0.11"]
fn a_sandboxed_test_reaches_no_file_outside_no_credential_and_no_listener() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let backend = Backend::saying(&[&fenced(SHORT_TOTAL)]);
    let project = shop(&backend).configured(&backend.settings("openai", "checked"));
    let visible = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (outside, key) = (visible.path().join("out"), project.home.join("key"));
    std::fs::write(&key, "a key").unwrap();
    let port = listener.local_addr().unwrap().port();
    let attempts = format!(
        "
    def test_walls(self):
        import os, socket
        open('inside', 'w').close()
        self.assertFalse(os.path.exists({key:?}))
        self.assertRaises(OSError, open, {outside:?}, 'w')
        self.assertRaises(OSError, socket.create_connection, ('127.0.0.1', {port}))
"
    );
    project.write("test_cart.py", &format!("{TESTS}{attempts}"));
    project.seed("trust").ok();
    assert_has(&project.seed("doctor").stdout, "sandbox: bubblewrap");
    assert_has(&project.seed(REFACTOR).ok().stderr, "tested: 2 passed;");
    assert!(!outside.exists() && !project.has("inside"));
}

#[test]
#[ignore = "needs bubblewrap 0.11"]
fn a_deleted_file_is_gone_for_the_tests() {
    let project = shop(&Backend::saying(&[""]));
    project.write("rates.py", "RATE = 1\n");
    project.write("test_cart.py", &format!("import rates\n{TESTS}"));
    project
        .seed_with("apply -", "*** Begin Patch\n*** Delete File: rates.py\n*** End Patch\n")
        .fails(1, "1 test failed");
    assert!(project.has("rates.py"));
}
