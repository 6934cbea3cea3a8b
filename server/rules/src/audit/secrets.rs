//! Tells a secret from a label. Masking may be generous, but a finding has to be right.

use seed_grammars::{Node, Parsed};

use crate::syntax::{ancestors, enclosing_function, field};

const SECRET_NAMES: [&str; 10] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "secretkey",
    "accesskey",
    "privatekey",
    "signingkey",
];
const PLACEHOLDERS: [&str; 12] =
    ["example", "change", "your", "xxx", "***", "dummy", "placeholder", "redacted", "test", "fake", "todo", "sample"];

fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

pub(super) fn is_secret_name(name: &str) -> bool {
    name.len() < 60 && SECRET_NAMES.iter().any(|ending| letters(name).ends_with(ending))
}

fn is_placeholder(text: &str) -> bool {
    PLACEHOLDERS.iter().any(|word| text.to_lowercase().contains(word))
}

/// A secret mixes letters and digits. Labels, field names and templates do not, or contain spaces or braces.
pub(super) fn is_secret_value(literal: &str) -> bool {
    let value = literal.trim_start_matches(char::is_alphabetic).trim_matches(['"', '\'']);
    let is_mixed = value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic);
    value.len() >= 6
        && is_mixed
        && !value.contains([' ', '{', '<', '\\', '('])
        && !value.contains("://")
        && !is_placeholder(value)
}

/// Whether a literal has the format of a known kind of key, whatever variable holds it.
pub(super) fn is_token(literal: &str) -> bool {
    const SHAPES: [&str; 9] = ["AKIA", "ghp_", "gho_", "github_pat_", "glpat-", "sk_live_", "sk-ant-", "xoxb-", "AIza"];
    let is_key_block = literal.contains("PRIVATE KEY-----") && literal.len() > 200;
    let has_shape = || {
        seed_workspace::find_secrets(literal)
            .into_iter()
            .any(|found| SHAPES.iter().any(|shape| literal[found.clone()].starts_with(shape)))
    };
    is_key_block || (SHAPES.iter().any(|shape| literal.contains(shape)) && has_shape() && !is_placeholder(literal))
}

/// Whether a value is assigned to, or returned by, something named like a secret.
pub(super) fn is_made_into_secret(file: &Parsed<'_>, node: Node<'_>) -> bool {
    let holder = ancestors(node).find(|around| {
        matches!(around.kind(), "assignment" | "assignment_expression" | "variable_declarator" | "return_statement")
    });
    let name = holder.and_then(|holder| {
        field(holder, "left").or(field(holder, "name")).or_else(|| field(enclosing_function(file, holder)?, "name"))
    });
    name.is_some_and(|name| {
        is_secret_name(file.text_of(name))
            || ["nonce", "salt", "otp", "sessionid"].iter().any(|ending| letters(file.text_of(name)).ends_with(ending))
    })
}
