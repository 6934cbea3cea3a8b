use crate::diff::hunks;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Context,
    Removed,
    Added,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Line {
    pub(crate) sign: Sign,
    pub(crate) text: String,
}

/// A change to one place, in whichever format the reply wrote it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Hunk {
    pub(crate) lines: Vec<Line>,
    /// The old line number in the header, from 1.
    pub(crate) old_start: Option<usize>,
    /// The text after `@@`, outermost first.
    pub(crate) headings: Vec<String>,
    /// Whether the reply marks the hunk as ending at the end of the file.
    pub(crate) at_end: bool,
    /// Whether the file ends in a newline afterwards, if the hunk changes that.
    pub(crate) final_newline: Option<bool>,
    /// The number of context lines that the header promises but the reply ends without.
    pub(crate) missing_lines: usize,
    /// Whether the hunk's lines end in CRLF while the rest of the reply does not, which shows that CRLF is intended.
    pub(crate) is_crlf: bool,
}

pub(crate) struct HunkHeader<'a> {
    pub(crate) old_start: Option<usize>,
    /// Old lines and new lines.
    pub(crate) counts: Option<(usize, usize)>,
    pub(crate) heading: &'a str,
}

impl<'a> HunkHeader<'a> {
    /// Reads `@@ -1,2 +1,3 @@ heading`, of which everything but the first `@@` is optional.
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let rest = line.strip_prefix("@@")?.trim_start_matches('@');
        let (numbers, heading) = match rest.split_once("@@") {
            Some((inside, after)) if inside.contains(char::is_alphabetic) && !inside.trim().starts_with('-') => {
                (after, inside)
            }
            Some(parts) => parts,
            None if rest.trim().strip_prefix('-').is_some_and(|r| r.starts_with(|c: char| c.is_ascii_digit())) => {
                (rest, "")
            }
            None => ("", rest),
        };
        let side = |sign: char| {
            let side = numbers.split_whitespace().find_map(|word| word.strip_prefix(sign))?;
            let (start, count) = side.split_once(',').unwrap_or((side, "1"));
            start.parse::<usize>().ok().zip(count.parse::<usize>().ok())
        };
        let (old, new) = (side('-'), side('+'));
        Some(Self {
            old_start: old.map(|(start, _)| start),
            counts: old.zip(new).map(|(old, new)| (old.1, new.1)),
            heading: heading.trim(),
        })
    }
}

impl Line {
    pub(crate) fn new(sign: Sign, text: &str) -> Self {
        Self { sign, text: text.to_owned() }
    }
}

impl Hunk {
    /// The hunk that turns `old` into `new`. Lines that are on both sides become context.
    pub(crate) fn between(old: &[&str], new: &[&str]) -> Self {
        let mut lines = Vec::new();
        let mut push = |sign: Sign, texts: &[&str]| lines.extend(texts.iter().map(|text| Line::new(sign, text)));
        let mut next = 0;
        for hunk in hunks(old, new) {
            push(Sign::Context, &old[next..hunk.old.start]);
            next = hunk.old.end;
            push(Sign::Removed, &old[hunk.old]);
            push(Sign::Added, &new[hunk.new]);
        }
        push(Sign::Context, &old[next..]);
        Self { lines, ..Self::default() }
    }

    fn without(&self, sign: Sign) -> Vec<&str> {
        self.lines.iter().filter(|line| line.sign != sign).map(|line| line.text.as_str()).collect()
    }

    pub(crate) fn old(&self) -> Vec<&str> {
        self.without(Sign::Added)
    }

    pub(crate) fn new_side(&self) -> Vec<&str> {
        self.without(Sign::Removed)
    }

    pub(crate) fn has(&self, sign: Sign) -> bool {
        self.lines.iter().any(|line| line.sign == sign)
    }

    pub(crate) fn changes_something(&self) -> bool {
        self.has(Sign::Added) || self.has(Sign::Removed) || self.final_newline.is_some()
    }

    /// Turns a line that is removed and added again into context, so that the file's own bytes stay.
    pub(crate) fn narrow(&mut self) {
        let runs = self.lines.chunk_by(|a, b| (a.sign == Sign::Context) == (b.sign == Sign::Context));
        let narrowed = runs.flat_map(|run| {
            let run = Self { lines: run.to_vec(), ..Self::default() };
            Self::between(&run.old(), &run.new_side()).lines
        });
        self.lines = narrowed.collect();
    }
}
