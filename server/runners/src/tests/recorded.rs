//! Each fixture holds the exit code, the output and the report of one real run.

use std::collections::BTreeMap;
use std::path::Path;

use seed_sandbox::Run;
use seed_workspace::process::{Ended, Exit};

use super::Project;
use crate::{Case, Check, Results, Status, TypeError};

/// In each of these runs, one test passes, one fails with a 3 in its message, and one is skipped.
const PLAIN_RUNS: [(&str, &str, &str); 11] = [
    ("pytest", "pytest -x -ra -q", "test_till.py::test_fails"),
    ("pytest-summary", "pytest", "test_till.py::test_fails"),
    ("doctest", "python -m seed_doctest shop/till.py", "shop/till.py::shop.till.test_fails"),
    ("unittest", "python -m unittest", "test_fails (test_till.Till.test_fails)"),
    ("django", "python manage.py test", "test_fails (shop.tests.Till.test_fails)"),
    ("node", "npm test", "till.test.mjs > cart > test_fails"),
    ("node-tap", "node --test", "cart > test_fails"),
    ("jest", "jest", "till.test.js > cart test_fails"),
    ("vitest", "vitest", "till.test.js > cart test_fails"),
    ("cargo", "cargo test", "src/lib.rs (shop) > test_fails"),
    ("go", "go test ./...", "till_test.go > TestFails"),
];

fn run_of(fixture: &str) -> Run {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/{fixture}.txt"));
    let text = std::fs::read_to_string(file).unwrap();
    let parts: Vec<_> = text.split("\n>>>> ").collect();
    let body = |index: usize| parts[index].split_once('\n').unwrap_or_default().1.to_owned();
    let exit = Exit::Code(parts[0].trim_start_matches("exit ").parse().unwrap());
    Run { ended: Ended { exit, stdout: body(1), stderr: body(2) }, report: body(3), probes: BTreeMap::new() }
}

fn with_check<T>(line: &str, read: impl Fn(&Check) -> T) -> T {
    let project = Project::of(&[
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("go.mod", "module example.com/shop\n"),
        ("till_test.go", "func TestFails(t *testing.T) {}\n"),
    ]);
    read(&project.check(line))
}

fn failures(line: &str, run: &Run) -> BTreeMap<String, Case> {
    let results = with_check(line, |check| Results::of(check, run)).unwrap();
    results.cases.with(Status::Failed).map(|(id, case)| (id.clone(), case.clone())).collect()
}

#[test]
fn each_runner_is_read_by_itself_and_through_a_script_with_either_line_end() {
    for (fixture, own_line, failed_id) in PLAIN_RUNS {
        for (line, line_end) in [(own_line, "\n"), (own_line, "\r\n"), ("make test", "\n")] {
            let mut run = run_of(fixture);
            for text in [&mut run.ended.stdout, &mut run.ended.stderr, &mut run.report] {
                *text = text.replace('\n', line_end);
            }
            let cases = with_check(line, |check| Results::of(check, &run)).unwrap().cases;
            let names = |status| cases.with(status).map(|(_, case)| case.name.replace('_', "").to_lowercase());
            assert_eq!(names(Status::Passed).count(), 1, "{fixture}: {cases:#?}");
            assert_eq!(names(Status::Skipped).count(), 1, "{fixture}: {cases:#?}");
            assert!(names(Status::Failed).eq(["testfails"]), "{fixture}: {cases:#?}");
            let (id, case) = cases.with(Status::Failed).next().unwrap();
            assert!(id == failed_id && case.is_test && case.message.contains('3'), "{fixture}: {cases:#?}");
        }
    }
}

#[test]
fn a_failure_of_no_test_is_a_case_with_its_cause() {
    for (fixture, line, id, cause) in [
        ("pytest-conftest", "pytest", "the test run", "cannot import name 'fee'"),
        ("pytest-exit", "pytest", "the test run", "stopped before its end"),
        ("node-pretest", "npm test", "the test run", "gone.js"),
        ("node-files", "node --test", "c.test.mjs", "Cannot find module"),
        ("node-files", "node --test", "d.test.mjs", "boom"),
        ("vitest-rejection", "vitest", "the test run", "Error: boom"),
        ("cargo-overflow", "cargo test", "the test run", "stack overflow"),
        ("cargo-build", "cargo test", "the build", "mismatched types"),
        ("go-build", "go test", "the build of example.com/shop", "cannot use"),
    ] {
        let failures = failures(line, &run_of(fixture));
        assert!(failures.get(id).is_some_and(|case| !case.is_test && case.message.contains(cause)), "{failures:#?}");
    }
}

#[test]
fn tests_of_one_title_are_told_apart() {
    let ids = |fixture, line| failures(line, &run_of(fixture)).into_keys().collect::<Vec<_>>();
    assert_eq!(ids("node-files", "node --test"), ["a.test.mjs > works #2", "c.test.mjs", "d.test.mjs"]);
    assert_eq!(ids("cargo-overflow", "cargo test"), ["src/lib.rs - f", "tests/b.rs > works", "the test run"]);
}

#[test]
fn a_function_has_no_parameters() {
    let cases = with_check("pytest", |check| Results::of(check, &run_of("pytest"))).unwrap().cases;
    assert_eq!(cases.named("test_passes").unwrap().function, "test_till.py::test_passes");
}

#[test]
fn a_windows_scratch_path_stays_out_of_ids() {
    let mut run = run_of("jest");
    run.report = run.report.replace(r#""name":"till"#, r#""name":"C:\\Temp\\seed-a1\\project\\src\\till"#);
    assert!(failures("jest", &run).contains_key("src/till.test.js > cart test_fails"));
}

#[test]
fn output_that_is_cut_anywhere_never_passes_a_failed_run() {
    for (fixture, line, _) in PLAIN_RUNS {
        with_check(line, |check| {
            for length in (0..1500).step_by(37) {
                let mut run = run_of(fixture);
                for text in [&mut run.ended.stdout, &mut run.ended.stderr, &mut run.report] {
                    *text = text.chars().take(length).collect();
                }
                assert!(Results::of(check, &run).unwrap().cases.has(Status::Failed), "{fixture} {length}");
            }
        });
    }
}

#[test]
fn each_type_checker_names_the_file_and_the_line() {
    for (fixture, line, file, number) in [
        ("tsc", "tsc", "till.ts", 2),
        ("mypy", "mypy", "till.py", 3),
        ("pyright", "pyright", "till.py", 3),
        ("ty", "ty check", "till.py", 3),
        ("cargo-check", "cargo check", "src/lib.rs", 1),
        ("go-vet", "go vet", "till.go", 2),
    ] {
        let errors = with_check(line, |check| TypeError::all_in(check, &run_of(fixture))).unwrap();
        assert!(errors.iter().map(|error| (&*error.file, error.line)).eq([(file, number)]), "{errors:#?}");
        assert!(with_check(line, |check| TypeError::all_in(check, &run_of("node-pretest"))).is_err());
    }
}

#[test]
fn a_type_error_reads_the_same_when_its_code_moves() {
    let message = |line: usize| {
        let mut run = run_of("mypy");
        run.ended.stdout = format!("a.py:{line}:1: error: Name \"f\" already defined on line {line}  [no-redef]");
        with_check("mypy", |check| TypeError::all_in(check, &run)).unwrap().remove(0).message
    };
    assert_eq!(message(3), message(40));
}
