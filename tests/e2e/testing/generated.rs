use super::*;

const GENERATE: &str = "run --files cart.py --function total --intent test_generation --apply";

fn new_tests(bodies: &[(&str, &str)]) -> String {
    let tests: String =
        bodies.iter().map(|(name, body)| format!("    def test_{name}(self):\n        {body}\n\n")).collect();
    fenced(&format!("class More(unittest.TestCase):\n{tests}"))
}

#[test]
fn only_tests_that_pass_and_notice_broken_code_are_kept() {
    let backend = Backend::saying(&[&new_tests(&[
        ("good", "self.assertEqual(total([2]), 2)"),
        ("wrong", "self.assertEqual(total([2]), 7)"),
        ("idle", "total([2])"),
    ])]);
    let project = shop(&backend);
    let told = project.seed(GENERATE).ok().stderr;
    assert_has(&told, "tested: 1 new test passed, 1 failed and left out: `test_wrong`, 1 too weak");
    assert_has(&told, "2 != 7");
    let tests = project.read("test_cart.py");
    assert!(
        tests.starts_with(TESTS) && tests.contains("test_good") && !tests.contains("wrong") && !tests.contains("idle")
    );
}

#[test]
fn with_no_test_worth_keeping_the_model_is_told_and_nothing_lands() {
    let backend = Backend::saying(&[&new_tests(&[("wrong", "self.assertEqual(total([2]), 7)")])]);
    let project = shop(&backend);
    project.seed(GENERATE).fails(1, "`test_wrong`");
    assert_has(backend.requests()[1].prompt(), "2 != 7");
    assert_eq!(project.read("test_cart.py"), TESTS);
}

#[test]
fn a_python_outline_is_filled_in_with_what_the_code_does_today() {
    let code =
        "def fee(age: int) -> float:\n    if age < 0:\n        raise ValueError(age)\n    return age * 1.5 + 2\n";
    let project = Project::new(&[
        ("cart.py", code),
        ("test_cart.py", "import unittest\n\n\nclass Old(unittest.TestCase):\n    pass\n"),
    ]);
    let project = project.configured(&json!({"run_commands": "always"}));
    assert_has(
        &project.seed(&GENERATE.replace("total", "fee")).ok().stderr,
        "2 new tests passed, recording today's behaviour",
    );
    let tests = project.read("test_cart.py");
    assert!(tests.contains("Today's behaviour") && !tests.contains("skip"), "{tests}");
    assert!(project.command("python3").args(["-m", "unittest"]).output().unwrap().status.success());
}
