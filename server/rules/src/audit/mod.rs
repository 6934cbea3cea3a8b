//! The audit's rules. The patterns are in `grammars/queries`, and this module evaluates their predicates.

mod secrets;
mod values;

use seed_context::{Names, Scope};
use seed_grammars::{Question, RuleSet};
use seed_protocol::{Error, Finding, Result, Severity};
use seed_workspace::Snapshot;

use self::values::Values;
use super::syntax::{children, field};

const SILENCER: &str = "seed-ignore";

/// Each rule's CWE, severity and message.
const RULES: [(&str, u16, Severity, &str); 22] = [
    (
        "shell-injection",
        78,
        Severity::High,
        "A shell runs a command that is not constant. Pass a list of arguments, with no shell.",
    ),
    ("sql-injection", 89, Severity::High, "This SQL is put together from values. Pass them as parameters."),
    ("nosql-injection", 943, Severity::High, "`$where` runs a value as code. Use query operators."),
    ("eval", 95, Severity::High, "Text that is not constant is run as code. Parse it as data."),
    ("template-injection", 1336, Severity::High, "The template itself is not constant. Pass values as its variables."),
    (
        "unsafe-deserialization",
        502,
        Severity::High,
        "Loading this data can run code. Use a format such as JSON for anything untrusted.",
    ),
    ("unsafe-yaml", 502, Severity::High, "This YAML loader can build any object. Use `yaml.safe_load`."),
    (
        "tls-verification-off",
        295,
        Severity::High,
        "The server's certificate is not checked. Turn the check on, with your own CA if need be.",
    ),
    (
        "host-key-unchecked",
        295,
        Severity::Medium,
        "Any SSH host key is accepted. Load the known hosts and reject others.",
    ),
    ("old-tls", 326, Severity::Medium, "This protocol version is broken. Require TLS 1.2 or later."),
    (
        "hard-coded-secret",
        798,
        Severity::High,
        "A secret is written in the source. Read it from the environment, and change it.",
    ),
    ("html-injection", 79, Severity::High, "A value goes into HTML unescaped. Escape it, or set it as text."),
    (
        "weak-hash",
        328,
        Severity::Medium,
        "MD5 and SHA-1 have known collisions. Use SHA-256, or a password hash for passwords.",
    ),
    ("weak-cipher", 327, Severity::Medium, "This cipher or mode is broken. Use AES-GCM or ChaCha20-Poly1305."),
    (
        "weak-random",
        338,
        Severity::Medium,
        "A secret is made from predictable numbers. Use the cryptographic generator.",
    ),
    (
        "insecure-temp-file",
        377,
        Severity::Medium,
        "Another process can take this name first. Use `mkstemp` or `NamedTemporaryFile`.",
    ),
    ("jwt-unverified", 347, Severity::High, "The token's signature is not checked, so anyone can forge it. Verify it."),
    (
        "debug-server",
        489,
        Severity::Medium,
        "The debugger lets any visitor run code. Turn it on only from the environment.",
    ),
    ("xml-entities", 611, Severity::Medium, "External entities can read local files. Turn `resolve_entities` off."),
    ("path-traversal", 22, Severity::High, "A path comes from the request. Check that it stays inside its folder."),
    ("open-redirect", 601, Severity::Medium, "The request chooses where to redirect. Allow only known places."),
    (
        "regex-injection",
        1333,
        Severity::Low,
        "The request supplies a regular expression, which can be made very slow. Escape it.",
    ),
];

/// Fails if the scope does not parse, because code that was not read must not be reported as clean.
pub fn findings(snapshot: &Snapshot, scope: &Scope) -> Result<Vec<Finding>> {
    let (file, lines) = (&scope.file, scope.file.lines());
    let syntax_errors = match file.parsed() {
        Some(parsed) if parsed.root.has_error() => parsed.language.syntax_errors(parsed.text),
        _ => Default::default(),
    };
    if let Some(error) =
        syntax_errors.iter().find(|error| (scope.range.start..=scope.range.end).contains(&error.offset))
    {
        let line = lines.line_at(error.offset) + 1;
        return Err(Error::refused(format!("{}:{line} has a syntax error, so it was not audited.", file.name))
            .hint("Mend that first."));
    }
    let found = Names::of(snapshot, file, |names| {
        let values = Values::new(names);
        let matches =
            names.parsed().rule_matches(RuleSet::Audit, &scope.range, &mut |question| answer(&values, question));
        matches.iter().filter_map(|found| Some((found.rule(), found.node("finding")?.byte_range()))).collect::<Vec<_>>()
    });
    let finding = |(name, range): (&str, std::ops::Range<usize>)| {
        let (rule, cwe, severity, message) = RULES.into_iter().find(|rule| rule.0 == name)?;
        let (span, own) = (lines.span_of(&range), lines.covering(&range));
        let above = own.start.checked_sub(1).filter(|&line| lines.get(line).trim_start().starts_with(['#', '/', '{']));
        let is_silenced = own.chain(above).any(|line| silences(lines.get(line), rule));
        (scope.range.contains(&range.start) && !is_silenced).then(|| Finding {
            rule: rule.into(),
            cwe: format!("CWE-{cwe}"),
            severity,
            message: message.into(),
            file_path: file.path.clone(),
            start: span.start(),
            end: span.end(),
        })
    };
    Ok(found.unwrap_or_default().into_iter().filter_map(finding).collect())
}

/// `seed-ignore` in a comment silences every rule, and `seed-ignore: eval, weak-hash` only those.
fn silences(line: &str, rule: &str) -> bool {
    let comment = line.split_once(SILENCER).filter(|(before, _)| before.trim_end().ends_with(['#', '/', '*']));
    comment.is_some_and(|(_, rest)| {
        rest.strip_prefix(':').is_none_or(|rules| rules.split([',', ' ']).any(|named| named == rule))
    })
}

fn answer<'a>(values: &Values<'_, 'a>, Question { name, node, words }: &Question<'a>) -> bool {
    let (node, text) = (*node, values.text(*node));
    let arguments = || field(node, "arguments").map(children).unwrap_or_default();
    let passes =
        || arguments().iter().any(|argument| words.contains(&values.text(*argument).replace(' ', "").as_str()));
    match *name {
        "names?" => values.qualified(node).is_some_and(|name| words.iter().any(|pattern| values::fits(pattern, &name))),
        "dynamic?" => values.is_dynamic(node, words, 0),
        "built?" => values.is_built(node, words.first() == Some(&"sql")),
        "from-request?" => values.is_from_request(node, 0),
        "passes?" => passes(),
        "lacks?" => !passes(),
        "hashes-input?" => arguments().first().is_none_or(|data| values.is_dynamic(*data, &[], 0)),
        "secret-name?" => secrets::is_secret_name(text),
        "secret-value?" => secrets::is_secret_value(text),
        "token?" => secrets::is_token(text),
        "makes-secret?" => secrets::is_made_into_secret(&values.file, node),
        _ => false,
    }
}
