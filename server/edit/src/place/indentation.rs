//! One uniform shift of indentation between a reply and a file, which may also swap tabs and spaces.

use crate::lines::{indent_of, indent_unit, is_blank};

#[derive(Debug, Clone)]
pub(super) struct Shift {
    /// The columns that a tab stands for. `None` if the matched lines fit several widths.
    tab_width: Option<usize>,
    /// The indentation of one matched line, in the reply and in the file.
    example: (String, String),
    /// The file's indentation of the first line, if the reply left that line unindented.
    first_line: Option<String>,
}

const TAB_WIDTHS: [usize; 5] = [4, 2, 8, 3, 1];

fn width(indent: &str, tab_width: usize) -> isize {
    indent.chars().map(|c| if c == '\t' { tab_width } else { 1 }).sum::<usize>().cast_signed()
}

impl Shift {
    /// `pairs` holds each line of the reply with the line of the file that it matched.
    pub(super) fn between(pairs: &[(&str, &str)], all_lines: &[&str]) -> Option<Self> {
        let indents: Vec<_> =
            pairs.iter().filter(|pair| !is_blank(pair.0)).map(|pair| (indent_of(pair.0), indent_of(pair.1))).collect();
        let uniform = |indents: &[(&str, &str)], first_line: Option<&str>| {
            let (reply, file) = *indents.first()?;
            let delta = |pair: &(&str, &str), tab: usize| width(pair.1, tab) - width(pair.0, tab);
            let fits: Vec<_> = TAB_WIDTHS
                .into_iter()
                .filter(|&tab| indents.iter().all(|pair| delta(pair, tab) == delta(&indents[0], tab)))
                .collect();
            let reply_step = indent_unit(all_lines.iter().copied()).filter(|unit| !unit.contains('\t')).map(str::len);
            let tab_width = match fits[..] {
                [] => return None,
                [only] => Some(only),
                _ => reply_step.filter(|step| fits.contains(step)),
            };
            Some(Self { tab_width, example: (reply.into(), file.into()), first_line: first_line.map(String::from) })
        };
        uniform(&indents, None).or_else(|| match indents[..] {
            [("", first), ref rest @ ..] if !is_blank(pairs[0].0) => uniform(rest, Some(first)),
            _ => None,
        })
    }

    /// An added line as the file would indent it, if the shift allows. `file_unit` is one level of the file's indentation.
    pub(super) fn apply(&self, line: &str, is_first: bool, file_unit: Option<&str>) -> Option<String> {
        let indent = indent_of(line);
        if is_blank(line) {
            return Some(String::new());
        }
        if is_first
            && indent.is_empty()
            && let Some(first) = &self.first_line
        {
            return Some(format!("{first}{line}"));
        }
        let (reply, file) = &self.example;
        let file_step = file_unit.filter(|unit| !unit.contains('\t')).map(str::len);
        let tab = self.tab_width.or(file_step).unwrap_or(TAB_WIDTHS[0]);
        let columns = usize::try_from(width(indent, tab) + width(file, tab) - width(reply, tab)).ok()?;
        let uses_tabs = if file.is_empty() { file_unit.unwrap_or(indent) } else { file }.contains('\t');
        let indent =
            if uses_tabs { "\t".repeat(columns / tab) + &" ".repeat(columns % tab) } else { " ".repeat(columns) };
        Some(indent + line.trim_start_matches([' ', '\t']))
    }
}
