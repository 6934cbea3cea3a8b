//! Works out what a project is from its files. It runs nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use seed_edit::Files as _;
use seed_edit::check::is_test_path;
use seed_edit::words::counted;
use seed_workspace::Snapshot;
use serde_json::{Value, json};

use super::frameworks;

const LANGUAGES: [(&str, &str); 21] = [
    ("Python", "py pyi"),
    ("TypeScript", "ts tsx mts cts"),
    ("JavaScript", "js jsx mjs cjs"),
    ("Rust", "rs"),
    ("Go", "go"),
    ("Java", "java"),
    ("C", "c h"),
    ("C++", "cpp cc cxx hpp hh"),
    ("C#", "cs"),
    ("Kotlin", "kt kts"),
    ("Swift", "swift"),
    ("Ruby", "rb"),
    ("PHP", "php"),
    ("Lua", "lua"),
    ("GDScript", "gd"),
    ("Dart", "dart"),
    ("Scala", "scala"),
    ("Vue", "vue"),
    ("Svelte", "svelte"),
    ("Shell", "sh bash"),
    ("SQL", "sql"),
];
const ROLES: [(&str, &str); 5] = [
    ("documentation", "doc docs"),
    ("examples", "example examples samples"),
    ("scripts", "scripts tools bin"),
    ("benchmarks", "bench benches benchmarks"),
    ("assets", "assets static public content"),
];
/// Folders whose subfolders are listed in their place, since their own names say little.
const CONTAINERS: [&str; 7] = ["src", "packages", "apps", "crates", "services", "libs", "cmd"];
const MAX_FOLDERS: usize = 16;
const MANIFEST_DEPTH: usize = 3;

/// Lists of claims, each with a name, its evidence and a confidence.
pub(super) fn scan(snapshot: &Snapshot) -> [(&'static str, Vec<Value>); 4] {
    let files = snapshot.glob(snapshot.root(), "**/*").unwrap_or_default();
    let may_be_manifest = |name: &str| name.matches('/').count() < MANIFEST_DEPTH && !is_test_path(name);
    let mut shallow: Vec<_> = files.iter().filter(|path| may_be_manifest(&snapshot.name(path))).collect();
    shallow.sort_by_key(|path| path.components().count());
    let (frameworks, commands) = frameworks::detect(snapshot, &shallow, &files);
    [
        ("languages", languages(&files)),
        ("frameworks", frameworks),
        ("commands", commands),
        ("folders", folders(snapshot, &files)),
    ]
}

fn language_of(path: &Path) -> Option<&'static str> {
    let ending = path.extension()?;
    LANGUAGES.iter().find(|(_, endings)| endings.split(' ').any(|known| ending == known)).map(|(name, _)| *name)
}

fn languages(files: &[PathBuf]) -> Vec<Value> {
    let mut totals: BTreeMap<&str, (u64, usize)> = BTreeMap::new();
    for (name, path) in files.iter().filter_map(|path| Some((language_of(path)?, path))) {
        let (bytes, count) = totals.entry(name).or_default();
        *bytes += path.metadata().map_or(0, |file| file.len());
        *count += 1;
    }
    let all = totals.values().map(|(bytes, _)| bytes).sum::<u64>().max(1);
    let mut totals: Vec<_> = totals.into_iter().collect();
    totals.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
    let claim = |(name, (bytes, count)): (&str, (u64, usize))| {
        let share = (bytes as f64 / all as f64 * 1000.0).round() / 1000.0;
        json!({"name": name, "share": share, "evidence": format!("{}, {bytes} bytes", counted(count, "file")), "confidence": "high"})
    };
    totals.into_iter().map(claim).collect()
}

fn folders(snapshot: &Snapshot, files: &[PathBuf]) -> Vec<Value> {
    // The numbers of files, of source files, and of test files.
    let mut totals: BTreeMap<String, [usize; 3]> = BTreeMap::new();
    for path in files {
        let name = snapshot.name(path);
        let folder = match name.split('/').collect::<Vec<_>>()[..] {
            [top, inner, _, ..] if CONTAINERS.contains(&top) => format!("{top}/{inner}"),
            [top, _, ..] => top.to_owned(),
            _ => continue,
        };
        let [all, code, tests] = totals.entry(folder).or_default();
        *all += 1;
        if language_of(path).is_some() {
            *code += 1;
            *tests += usize::from(is_test_path(&name));
        }
    }
    let mut totals: Vec<_> = totals.into_iter().collect();
    totals.sort_by_key(|(_, [all, code, _])| std::cmp::Reverse((*code, *all)));
    let claim = |(name, [all, code, tests]): (String, [usize; 3])| {
        let named = ROLES.iter().find(|(_, names)| names.split(' ').any(|known| name.eq_ignore_ascii_case(known)));
        let (role, confidence) = match named {
            Some((role, _)) => (*role, "medium"),
            None if code == 0 => ("data", "low"),
            None if tests * 10 >= code * 9 => ("tests", "high"),
            None => ("source", "medium"),
        };
        let evidence = format!("{}, {code} of code, {tests} of tests", counted(all, "file"));
        json!({"name": name, "role": role, "evidence": evidence, "confidence": confidence})
    };
    totals.into_iter().take(MAX_FOLDERS).map(claim).collect()
}
