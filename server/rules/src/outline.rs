//! An outline of tests: a case for each branch and raise.
//!
//! A case runs only where the code itself shows its result. Any other is skipped, so none passes while asserting nothing.

use seed_context::Scope;
use seed_context::testing::TestPlan;
use seed_edit::words::{mentions, words};
use seed_grammars::{Definition, Parsed, Role};

use super::paths::{Input, Path, candidates, literal, paths, solve};
use super::syntax::{children, field, function_of, has_kind, is_python, one_line, parameters, raised, unparenthesized};

pub struct Outline {
    pub code: String,
    pub summary: String,
}

struct Case {
    title: String,
    call: String,
    expected: Expected,
    is_sure: bool,
}

enum Expected {
    Value(String),
    Error(String),
    Unknown,
}

pub const SKIP_REASON: &str = "outline: check the inputs, and fill in what is expected";

/// There is none where the scope has no function that `existing` lacks these cases for.
pub fn write(scope: &Scope, plan: &TestPlan, existing: &str) -> Option<Outline> {
    let file = scope.file.parsed()?;
    let (mut blocks, mut total, mut skipped, mut local_until) = (Vec::new(), 0, 0, scope.range.start);
    for (path, definition) in file.definitions_in(&scope.range) {
        if definition.range.start < local_until || definition.fact.role != Role::Function || definition.body.is_none() {
            continue;
        }
        local_until = definition.range.end;
        let is_hidden = path.iter().any(|name| name.starts_with(['_', '#']) || *name == "constructor")
            || file.text[definition.range.clone()].starts_with("private");
        let is_importable = plan.setting.imports.iter().any(|import| import.local == path[0]);
        if (is_hidden && scope.name.as_deref() != path.last().copied()) || !is_importable {
            continue;
        }
        let mut cases = cases(&file, &path, &definition, plan);
        cases.retain(|case| {
            !if is_python(&file) { mentions(existing, &test_name(&case.title)) } else { existing.contains(&case.title) }
        });
        (total, skipped) = (total + cases.len(), skipped + cases.iter().filter(|case| !case.is_sure).count());
        blocks.extend(
            (!cases.is_empty())
                .then(|| if is_python(&file) { python(&path, &cases, &plan.framework) } else { ecma(&cases, plan) }),
        );
    }
    (total > 0).then(|| Outline {
        code: blocks.join("\n\n"),
        summary: format!("an outline, with {skipped} of {total} cases left to fill in"),
    })
}

fn written(file: &Parsed<'_>, input: Option<&Input>) -> String {
    match (input, is_python(file)) {
        (Some(Input::Number(number)), _) => number.to_string(),
        (Some(Input::Text(text)), _) => format!("\"{text}\""),
        (Some(Input::Flag(flag)), true) => if *flag { "True" } else { "False" }.into(),
        (Some(Input::Flag(flag)), false) => flag.to_string(),
        (Some(Input::List(length)), _) => format!("[{}]", vec!["1"; *length].join(", ")),
        (Some(Input::Nothing), true) => "None".into(),
        (Some(Input::Nothing), false) => "null".into(),
        (None, true) => "...".into(),
        (None, false) => if file.language.name == "javascript" { "undefined" } else { "undefined as never" }.into(),
    }
}

fn cases<'t>(file: &Parsed<'t>, names: &[&str], definition: &Definition<'t>, plan: &TestPlan) -> Vec<Case> {
    let function = function_of(definition);
    let mut parameters = parameters(file, function);
    parameters.retain(|parameter| !parameter.name.starts_with(['*', '.']));
    let choices: Vec<_> =
        parameters.iter().map(|parameter| (parameter.name, candidates(file, function, parameter))).collect();
    let head =
        &file.text[definition.range.start..definition.body.map_or(definition.range.end, |body| body.start_byte())];
    // A method needs an object, and a decorator, a generator or a coroutine changes what a call gives.
    let is_plain = names.len() == 1
        && !head.contains('@')
        && !mentions(head, "async")
        && !has_kind(file, function, &["yield", "yield_expression"]);
    let callee = match names {
        [class, method]
            if mentions(head, "static") || head.contains("staticmethod") || head.contains("classmethod") =>
        {
            format!("{class}.{method}")
        }
        [class, method] => format!("{}{class}().{method}", if is_python(file) { "" } else { "new " }),
        _ => names.join("."),
    };
    let mut cases: Vec<Case> = Vec::new();
    for path in field(function, "body").map(|body| paths(file, body)).unwrap_or_default() {
        let solved = solve(file, &path, &choices);
        let inputs =
            solved.clone().unwrap_or_else(|| choices.iter().map(|(_, values)| values.first().cloned()).collect());
        let is_default = |index: &usize| {
            parameters[*index].is_optional
                && inputs[*index] == parameters[*index].default.and_then(|default| literal(file, default))
        };
        let given = (0..parameters.len()).rfind(|index| !is_default(index)).map_or(0, |last| last + 1);
        let argument = |index: usize| match written(file, inputs[index].as_ref()) {
            value if parameters[index].is_keyword_only => format!("{}={value}", parameters[index].name),
            value => value,
        };
        let expected = match path
            .exit
            .map(|exit| (raised(file, exit), children(exit).pop().filter(|_| exit.kind() == "return_statement")))
        {
            Some((Some(class), _))
                if file.language.is_builtin(class)
                    || plan.setting.imports.iter().any(|import| Some(&*import.local) == words(class).next()) =>
            {
                Expected::Error(class.to_owned())
            }
            Some((_, Some(value))) => {
                literal(file, value).map_or(Expected::Unknown, |value| Expected::Value(written(file, Some(&value))))
            }
            _ => Expected::Unknown,
        };
        let is_sure = is_plain
            && solved.is_some()
            && !path.has_other_steps
            && inputs[..given].iter().all(Option::is_some)
            && !matches!(expected, Expected::Unknown);
        let title = title(file, names, &path);
        let twins = cases.iter().filter(|case| test_name(&case.title).starts_with(&test_name(&title))).count();
        let title = if twins > 0 { format!("{title} {}", twins + 1) } else { title };
        cases.push(Case {
            title,
            call: format!("{callee}({})", (0..given).map(argument).collect::<Vec<_>>().join(", ")),
            expected,
            is_sure,
        });
    }
    cases
}

fn title<'t>(file: &Parsed<'t>, names: &[&str], path: &Path<'t>) -> String {
    let last_true = path
        .tests
        .iter()
        .rfind(|(_, outcome)| *outcome)
        .filter(|found| Some(*found) == path.tests.last())
        .or(path.tests.last());
    let when = last_true.map(|(test, outcome)| {
        let test: String = one_line(file.text_of(unparenthesized(*test)))
            .replace(['"', '\'', '`', '\\'], "")
            .chars()
            .take(40)
            .collect();
        format!(" {} {test}", if *outcome { "when" } else { "unless" })
    });
    let verb = if path.exit.is_some_and(|exit| exit.kind() != "return_statement") {
        if is_python(file) { " raises" } else { " throws" }
    } else {
        ""
    };
    format!(
        "{}{verb}{}",
        names.join("."),
        when.unwrap_or_else(|| if verb.is_empty() { " works".into() } else { String::new() })
    )
}

fn test_name(title: &str) -> String {
    let operators = [
        ("<=", " at most "),
        (">=", " at least "),
        ("==", " is "),
        ("!=", " is not "),
        ("<", " below "),
        (">", " above "),
    ];
    let spelled =
        operators.into_iter().fold(title.to_lowercase(), |title, (operator, word)| title.replace(operator, word));
    format!("test_{}", words(&spelled).collect::<Vec<_>>().join("_").replace('$', ""))
}

fn python(names: &[&str], cases: &[Case], framework: &str) -> String {
    let is_unittest = framework == "unittest";
    let test = |Case { title, call, expected, is_sure }: &Case| {
        let skip = match (is_sure, is_unittest) {
            (true, _) => String::new(),
            (false, true) => format!("@unittest.skip(\"{SKIP_REASON}\")\n"),
            (false, false) => format!("@pytest.mark.skip(reason=\"{SKIP_REASON}\")\n"),
        };
        let value = if let Expected::Value(value) = expected { value } else { "..." };
        let check = match expected {
            Expected::Error(class) => format!(
                "with {}({class}):\n        {call}",
                if is_unittest { "self.assertRaises" } else { "pytest.raises" }
            ),
            _ if is_unittest => format!("self.assertEqual({call}, {value})"),
            _ => format!(
                "assert {call} {} {value}",
                if matches!(value, "None" | "True" | "False") { "is" } else { "==" }
            ),
        };
        format!("{skip}def {}({}):\n    {check}\n", test_name(title), if is_unittest { "self" } else { "" })
    };
    let tests = cases.iter().map(test).collect::<Vec<_>>().join("\n");
    if !is_unittest {
        return tests;
    }
    let capitalised = names
        .iter()
        .flat_map(|name| name.split('_'))
        .flat_map(|word| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)));
    let body: String =
        tests.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("    {line}\n") }).collect();
    format!("class Test{}(unittest.TestCase):\n{body}", capitalised.collect::<String>())
}

fn ecma(cases: &[Case], plan: &TestPlan) -> String {
    let uses_assert = matches!(plan.framework.as_str(), "node:test" | "mocha");
    let test = |Case { title, call, expected, is_sure }: &Case| {
        let value = if let Expected::Value(value) = expected { value } else { "undefined" };
        let check = match (expected, uses_assert) {
            (Expected::Error(class), true) => format!("assert.throws(() => {call}, {class});"),
            (Expected::Error(class), false) => format!("expect(() => {call}).toThrow({class});"),
            (_, true) => format!("assert.deepEqual({call}, {value});"),
            (_, false) => format!("expect({call}).toEqual({value});"),
        };
        let (note, skip) = if *is_sure { (String::new(), "") } else { (format!("// {SKIP_REASON}\n"), ".skip") };
        let code = format!("{note}it{skip}(\"{title}\", () => {{\n  {check}\n}});\n");
        let code = if plan.setting.style.single_quotes { code.replace('"', "'") } else { code };
        if plan.setting.style.no_semicolons { code.replace(";\n", "\n") } else { code }
    };
    cases.iter().map(test).collect::<Vec<_>>().join("\n")
}
