//! Invariants, on seeded random texts.

use fastrand::Rng;

use super::{Memory, fixture, source};
use crate::{Change, FileChange, apply_edits, rebase, text_edits};

fn text(random: &mut Rng) -> String {
    const PIECES: [&str; 10] = ["a", "b", "é", "😀", "😁", " ", "\n", "\n", "\r\n", "\r"];
    (0..random.usize(..40)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

fn mutated(random: &mut Rng, text: &str, insert: &mut dyn FnMut(&mut Rng) -> String) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..4) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        text.replace_range(start..text.floor_char_boundary(start + random.usize(..4)), &insert(random));
    }
    text
}

fn pairs() -> impl Iterator<Item = (String, String)> {
    let mut random = Rng::with_seed(3);
    (0..3000).map(move |_| {
        let old = text(&mut random);
        (mutated(&mut random, &old, &mut |random| text(random).chars().take(4).collect()), old)
    })
}

#[test]
fn text_edits_give_exactly_the_new_text_and_never_split_a_line_ending() {
    for (old, new) in pairs() {
        let edits = text_edits(&old, &new);
        assert!(edits.is_sorted_by(|a, b| a.range.end < b.range.start), "{old:?} {new:?}");
        assert!(
            edits
                .iter()
                .flat_map(|edit| [edit.range.start, edit.range.end])
                .all(|at| !(old[..at].ends_with('\r') && old[at..].starts_with('\n')))
        );
        assert_eq!(apply_edits(&old, edits), new);
    }
}

#[test]
fn a_plan_gives_back_its_change_and_undo_restores_the_bytes() {
    for (old, new) in pairs().filter(|(old, new)| old != new) {
        let change = Change::new([FileChange::edit(&source("a.txt", &old), &new)]);
        let read_back = Change::from_plan(&change.to_plan().unwrap(), &Memory::one("a.txt", &old)).unwrap();
        assert_eq!(read_back.files[0].texts(), (&*old, &*new));
        let undone = Change::from_plan(&change.inverted().to_plan().unwrap(), &Memory::one("a.txt", &new)).unwrap();
        assert_eq!(undone.files[0].texts().1, old);
    }
}

#[test]
fn a_rebase_keeps_every_character_that_the_user_typed() {
    let (mut random, mut merges) = (Rng::with_seed(5), 0);
    for _ in 0..3000 {
        let base: String = (0..20).map(|_| format!("line {}\n", random.u8(..12))).collect();
        let marked =
            |mark: char| move |random: &mut Rng| format!("{mark}{}", ["", "\n", "\nline 1\n"][random.usize(..3)]);
        let (ours, theirs) =
            (mutated(&mut random, &base, &mut marked('O')), mutated(&mut random, &base, &mut marked('T')));
        let Ok(merged) = rebase(&base, &ours, &theirs) else { continue };
        let lines_with = |text: &str, mark: char| {
            text.lines().filter(|line| line.contains(mark)).map(String::from).collect::<Vec<_>>()
        };
        assert_eq!(
            (lines_with(&merged, 'T'), lines_with(&merged, 'O')),
            (lines_with(&theirs, 'T'), lines_with(&ours, 'O')),
            "{base:?} {ours:?} {theirs:?}"
        );
        merges += 1;
    }
    assert!(merges > 1500, "only {merges} merged");
}

#[test]
fn an_edit_never_lands_in_a_copy_that_the_user_pasted() {
    let (base, ours) = ("def f():\n    a = 1\n    return a\n", "def f():\n    a = 2\n    return a\n");
    let copy = base.replace("f()", "g()");
    for (theirs, right) in
        [(format!("{copy}{base}"), format!("{copy}{ours}")), (format!("{base}{copy}"), format!("{ours}{copy}"))]
    {
        assert!(rebase(base, ours, &theirs).ok().is_none_or(|merged| merged == right));
    }
    assert!(rebase(base, ours, &base.repeat(2)).is_err());
}

#[test]
fn a_damaged_reply_never_panics() {
    let mut random = Rng::with_seed(9);
    let pieces = ["\n", "```", "@@", "=======\n", "</think>", "😀", "-", "+", "\\", "\"", "*** ", "1|"];
    for case in fixture("edit-cases.jsonl") {
        let files = Memory(
            case["files"]
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, text)| (name.clone(), text.as_str().unwrap().into()))
                .collect(),
        );
        for _ in 0..10 {
            let reply = mutated(&mut random, case["reply"].as_str().unwrap(), &mut |random| {
                pieces[random.usize(..pieces.len())].into()
            });
            assert!(files.after(&reply).map_or_else(|error| !error.to_string().is_empty(), |after| after != files));
        }
    }
}

#[test]
fn both_ways_to_number_lines_agree() {
    let mut random = Rng::with_seed(9);
    for _ in 0..2000 {
        let file = source("a.txt", &text(&mut random));
        let start = random.usize(..=file.text.len());
        let bytes = start..random.usize(start..=file.text.len());
        assert_eq!(file.span_of(&bytes), file.lines().span_of(&bytes), "{bytes:?} of {:?}", file.text);
        assert_eq!(crate::whole_lines(&file.text, &bytes), file.lines().bytes_of(file.span_of(&bytes)));
    }
}
