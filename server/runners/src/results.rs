//! What a run of a check shows.

use seed_sandbox::Run;
use seed_workspace::process::Exit;

use crate::cases::{Cases, Status};
use crate::check::{Check, Kind};
use crate::output::{MESSAGE_LINES, tail, without_rulers};
use crate::runner::RUNNERS;

const OUTPUT_LINES: usize = 200;
/// pytest and unittest exit with this when they find no test.
const FOUND_NO_TEST: i32 = 5;

#[derive(Debug, Clone)]
pub struct Results {
    pub cases: Cases,
    /// The one case is the command itself.
    pub is_by_exit_code: bool,
    pub output: String,
}

/// Why a run proves nothing, as a clause.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Inconclusive {
    #[error("the tests crashed")]
    Crashed,
    #[error("the tests timed out; see `test_timeout_seconds`")]
    TimedOut,
    #[error("the tests printed without end")]
    Flooded,
    #[error("`{0}` is not installed; install it, or set `test_command`")]
    RunnerMissing(&'static str),
    #[error("no test ran")]
    NoTests,
    #[error("`{program}` ran no test: {last_line}")]
    FailedWithNoTests { program: String, last_line: String },
}

impl Results {
    pub fn of(check: &Check, run: &Run) -> Result<Self, Inconclusive> {
        let code = match run.ended.exit {
            // The sandbox and shells report a signal as 128 plus its number.
            Exit::Code(129..=159) | Exit::Killed => return Err(Inconclusive::Crashed),
            Exit::Code(code) => code,
            Exit::TimedOut => return Err(Inconclusive::TimedOut),
            Exit::Flooded => return Err(Inconclusive::Flooded),
        };
        let output = run.ended.output();
        let (cases, is_by_exit_code) = match check.runner() {
            Some(runner) => {
                let cases = runner.read(&output, &run.report);
                if !cases.is_empty() {
                    (cases, false)
                } else if runner.is_missing(&output) {
                    return Err(Inconclusive::RunnerMissing(runner.framework()));
                } else if code == 0 || code == FOUND_NO_TEST {
                    return Err(Inconclusive::NoTests);
                } else {
                    let last_line = tail(&output, 1).chars().take(120).collect();
                    return Err(Inconclusive::FailedWithNoTests {
                        program: check.invocation.words[0].clone(),
                        last_line,
                    });
                }
            }
            None => match cases_of_script(check, &output, &run.report, code) {
                Some(cases) => (cases, false),
                None => (exit_code_as_case(check, &output, code), true),
            },
        };
        let mut output = without_rulers(&output);
        // A runner that writes a report does not print its failures.
        if !run.report.is_empty() {
            output.extend(cases.with(Status::Failed).map(|(id, case)| format!("{id}\n{}\n", case.message)));
        }
        Ok(Self { cases, is_by_exit_code, output: tail(&output, OUTPUT_LINES) })
    }
}

/// The tests of a runner that a script started, if they explain the script's exit code.
fn cases_of_script(check: &Check, output: &str, report: &str, code: i32) -> Option<Cases> {
    if check.kind == Kind::Linter {
        return None;
    }
    let cases = RUNNERS.iter().map(|runner| runner.read(output, report)).find(|cases| !cases.is_empty())?;
    if code == 0 || cases.has(Status::Failed) { Some(cases) } else { None }
}

fn exit_code_as_case(check: &Check, output: &str, code: i32) -> Cases {
    let status = if code == 0 { Status::Passed } else { Status::Failed };
    let mut cases = Cases::default();
    cases.add(&check.line(), &check.line(), status, tail(output, 2 * MESSAGE_LINES));
    cases
}
