//! Adds a reply's tests to a test file, or makes one, with the imports that they need.

use std::collections::HashSet;

use seed_grammars::{Family, Import, ImportStyle, Item as Imported, Language, NodeExt, Parsed, Role};
use seed_protocol::{Error, Result};

use super::fragment::{self, Item, Kind, variable_in};
use super::imports::{self, binds_same_name};
use crate::check::test_module;
use crate::lines::{indent_at, indent_unit, line_start, with_endings_of};
use crate::words::{mentions, positions};
use crate::{Reply, Source, TextEdit, apply_edits};

/// What the project says about its tests. A model guesses these, and usually wrongly.
#[derive(Debug, Clone, Default)]
pub struct TestSetting {
    /// The first line of a new file, such as `package cart`.
    pub package: Option<String>,
    /// The right import for each name that a test may use. Only those that are used get written.
    pub imports: Vec<Import>,
    pub style: ImportStyle,
    /// The names under test, which a test file must not define for itself.
    pub subjects: Vec<String>,
}

/// The text of `file` with the reply's tests in it. A file that does not exist yet is given as empty.
pub fn add_tests(file: &Source, setting: &TestSetting, reply: &Reply<'_>) -> Result<String> {
    let no_tests = || Error::malformed("The reply holds no new test.");
    let parsed =
        file.parsed().ok_or_else(|| Error::refused(format!("Seed does not know the language of {}.", file.name)))?;
    let (language, family) = (parsed.language, parsed.language.family());
    let fences = super::code_fences(reply, Some(language))?;
    let parts: Vec<_> = fences.iter().map(|code| fragment::parse(language, code)).collect::<Result<_>>()?;
    let is_wanted = |items: &Vec<Item>| {
        items.iter().any(|item| is_test(item, family)) || items.iter().all(|item| !item.imports().is_empty())
    };
    let items = parts.into_iter().filter(is_wanted).flatten().flat_map(|item| ungrouped(item, family));
    let (written, mut items): (Vec<_>, Vec<_>) =
        items.partition(|item| matches!(item.kind, Kind::Import(_) | Kind::Package));
    keep_what_is_new(&parsed, setting, &mut items);
    if !items.iter().any(|item| is_test(item, family)) {
        return Err(no_tests());
    }
    let needed = needed_imports(&parsed, setting, &written, &items);
    let style = if parsed.imports().is_empty() { setting.style } else { parsed.import_style() };
    let statements = Import::write(family, &needed, style);
    let text = if file.text.trim().is_empty() {
        new_file(file, language, setting, &statements, &items)
    } else {
        apply_edits(&file.text, additions(file, &parsed, &statements, &items))
    };
    Ok(with_endings_of(&file.text, &text))
}

fn is_test(item: &Item, family: Family) -> bool {
    item.has_test
        || (family == Family::C && (item.name() == Some("main") || item.code.text().trim_start().starts_with("TEST")))
}

/// Rust's tests come in a module and Java's in a class, which the file may already have.
fn ungrouped(item: Item, family: Family) -> Vec<Item> {
    match (&item.kind, family) {
        (Kind::Definition { role: Role::Namespace, members, .. }, Family::Rust)
        | (Kind::Definition { role: Role::Class, members, .. }, Family::Java)
            if item.has_test =>
        {
            members.clone()
        }
        _ => vec![item],
    }
}

fn keep_what_is_new(file: &Parsed<'_>, setting: &TestSetting, items: &mut Vec<Item>) {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let mut present = squeezed(file.text);
    let mut taken: HashSet<String> =
        file.definitions().iter().map(|(path, _)| path[path.len() - 1].to_owned()).collect();
    taken.extend(file.root.named().into_iter().filter_map(|node| variable_in(file, node)).map(String::from));
    items.retain_mut(|item| {
        let code = item.code.text();
        let is_subject = item.name().is_some_and(|name| setting.subjects.iter().any(|subject| subject == name));
        let runs_tests =
            code.starts_with("if __name__") || code.starts_with("unittest.main") || code.starts_with("pytest.main");
        if is_subject || runs_tests || present.contains(&squeezed(&code)) {
            return false;
        }
        present += &squeezed(&code);
        let Some(name) = item.name().map(String::from).filter(|name| !name.starts_with("TEST")) else { return true };
        if taken.insert(name.clone()) {
            return true;
        }
        // A second test of one name would replace the first. A second helper is the model's guess at the first.
        if item.has_test {
            let free = (2..)
                .map(|number| format!("{name}_{number}"))
                .find(|name| taken.insert(name.clone()))
                .unwrap_or_default();
            item.code.rename(&name, &free);
        }
        item.has_test
    });
}

fn needed_imports(file: &Parsed<'_>, setting: &TestSetting, written: &[Item], items: &[Item]) -> Vec<Import> {
    let code: String = items.iter().map(|item| item.code.text() + "\n").collect();
    let is_used = |import: &&Import| {
        let is_free = |at: usize| !code[..at].ends_with('.') || code[..at].ends_with("...");
        let is_bound = items.iter().any(|item| item.name() == Some(&import.local));
        import.local.is_empty() || import.local == "_" || (positions(&code, &import.local).any(is_free) && !is_bound)
    };
    let written: Vec<&Import> = written.iter().flat_map(Item::imports).collect();
    // Whatever else the reply takes from the place where it thinks the subject lives is a guess too.
    let is_guess = |import: &&Import| {
        import.item == Imported::Star && file.language.family() == Family::Python
            || setting
                .subjects
                .iter()
                .any(|subject| import.item == Imported::Named(subject.clone()) && import.local == *subject)
    };
    let is_trait = |import: &&Import| file.language.family() == Family::Rust && !mentions(&code, &import.local);
    let theirs = written.into_iter().filter(|import| (is_used(import) || is_trait(import)) && !is_guess(import));
    let mut present = if file.language.family() == Family::Rust { module_imports(file) } else { file.imports() };
    let mut needed = Vec::new();
    for import in setting.imports.iter().filter(is_used).chain(theirs) {
        if !present.iter().any(|other| binds_same_name(import, other)) {
            present.push(import.clone());
            needed.push(import.clone());
        }
    }
    // The project's own modules go last, as import sorters have it.
    let is_own = |import: &Import| setting.subjects.contains(&import.local) || import.module.starts_with('.');
    let own: Vec<String> = needed.iter().filter(|import| is_own(import)).map(|import| import.module.clone()).collect();
    needed.sort_by_key(|import| own.contains(&import.module));
    needed
}

/// The imports inside the file's modules, of which the test module is one.
fn module_imports(file: &Parsed<'_>) -> Vec<Import> {
    let bodies = file
        .root
        .named()
        .into_iter()
        .filter(|node| node.kind() == "mod_item")
        .filter_map(|module| module.child_by_field_name("body"));
    bodies.flat_map(|body| body.named()).flat_map(|node| file.imports_of(node)).collect()
}

fn joined(items: &[Item], family: Family, indent: &str, unit: Option<&str>) -> String {
    let gap = if family == Family::Python && indent.is_empty() { "\n\n\n" } else { "\n\n" };
    items.iter().map(|item| item.render(indent, unit)).collect::<Vec<_>>().join(gap)
}

fn new_file(file: &Source, language: &Language, setting: &TestSetting, imports: &[String], items: &[Item]) -> String {
    let family = language.family();
    let body = match family {
        Family::Java => {
            let class = file.path.file_stem().unwrap_or_default().to_string_lossy();
            format!("class {class} {{\n{}\n}}", joined(items, family, "    ", None))
        }
        Family::Python => format!("\n{}", joined(items, family, "", None)),
        _ => joined(items, family, "", Some("\t").filter(|_| family == Family::Go)),
    };
    let parts = [setting.package.clone().unwrap_or_default(), imports.join("\n"), body];
    parts.iter().filter(|part| !part.is_empty()).cloned().collect::<Vec<_>>().join("\n\n").trim_start().to_owned()
        + "\n"
}

fn additions(file: &Source, parsed: &Parsed<'_>, imports: &[String], items: &[Item]) -> Vec<TextEdit> {
    let (text, family) = (parsed.text, parsed.language.family());
    let unit = indent_unit(text.lines());
    let step = unit.unwrap_or("    ");
    let top = parsed.root.named();
    let group = match family {
        Family::Rust => test_module(file),
        Family::Java => top.iter().find_map(|node| parsed.language.definition(*node)),
        _ => None,
    };
    let inner_imports: String = imports.iter().map(|import| format!("\n{step}{import}")).collect();
    let end = text.trim_end().len();
    let Some(body) = group.and_then(|group| group.body) else {
        if family == Family::Rust && !crate::check::is_test_path(&file.name) {
            let module =
                format!("\n\n#[cfg(test)]\nmod tests {{{inner_imports}\n\n{}\n}}", joined(items, family, step, unit));
            return vec![TextEdit::insert(end, module)];
        }
        let gap = if family == Family::Python { "\n\n\n" } else { "\n\n" };
        let tests = joined(items, family, "", unit);
        let addition = match top.iter().find(|node| parsed.text_of(**node).starts_with("if __name__")) {
            Some(main) => TextEdit::insert(line_start(text, main.start_byte()), tests + gap),
            None => TextEdit::insert(end, format!("{gap}{tests}")),
        };
        return imports::insert(parsed, imports).into_iter().chain([addition]).collect();
    };
    let indent = format!("{}{step}", indent_at(text, body.start_byte()));
    let last = text[..body.end_byte().saturating_sub(1)].trim_end().len();
    let import = if family == Family::Rust {
        Some(TextEdit::insert(body.start_byte() + 1, inner_imports))
    } else {
        imports::insert(parsed, imports)
    };
    let closes_on_its_line = if text[last..].starts_with('}') { "\n" } else { "" };
    import
        .into_iter()
        .chain([TextEdit::insert(last, format!("\n\n{}{closes_on_its_line}", joined(items, family, &indent, unit)))])
        .collect()
}
