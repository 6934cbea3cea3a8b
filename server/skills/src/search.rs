//! Finds skills or tools by what they say of themselves.

use std::hash::BuildHasher as _;

use seed_protocol::{Error, Result};

use crate::Skill;

/// Lower-case words, with identifiers split and a plural's `s` dropped.
pub fn tokens(text: &str) -> impl Iterator<Item = String> + '_ {
    let mut was_lower = false;
    let starts = text.char_indices().filter(move |&(_, c)| {
        // Scripts that have no spaces are matched a character at a time.
        std::mem::replace(&mut was_lower, c.is_lowercase()) && c.is_uppercase() || c >= '\u{2e80}'
    });
    let mut from = 0;
    let pieces =
        starts.map(|(at, _)| at).chain([text.len()]).map(move |at| &text[std::mem::replace(&mut from, at)..at]);
    pieces.flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric())).filter(|word| !word.is_empty()).map(|word| {
        word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with('s')).unwrap_or(word).to_lowercase()
    })
}

/// Hashes of the words that are long enough to be telling. The menu compares these for every skill.
pub(crate) fn keywords(text: &str) -> impl Iterator<Item = u64> + '_ {
    tokens(text).filter(|word| word.len() > 3).map(|word| rustc_hash::FxBuildHasher.hash_one(word))
}

struct Identifiers;

impl bm25::Tokenizer for Identifiers {
    fn tokenize(&self, text: &str) -> Vec<String> {
        tokens(text).collect()
    }
}

/// The indexes of the texts that fit the words, best first by BM25.
pub fn ranked(texts: &[String], words: &str) -> Vec<usize> {
    let documents = texts.iter().enumerate().map(|(index, text)| bm25::Document::new(index, text));
    let engine =
        bm25::SearchEngineBuilder::<usize, u32, _>::with_tokenizer_and_documents(Identifiers, documents).build();
    let mut found = engine.search(words, None);
    found.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.document.id.cmp(&b.document.id)));
    found.into_iter().map(|result| result.document.id).collect()
}

/// The indexes of the texts that have a line which the pattern matches, in any letter case.
pub fn matching(texts: &[String], pattern: &str) -> Result<Vec<usize>> {
    let pattern = regex::RegexBuilder::new(pattern).case_insensitive(true).multi_line(true).build();
    let pattern =
        pattern.map_err(|error| Error::usage(format!("That is not a regular expression. Mend it: {error}")))?;
    Ok((0..texts.len()).filter(|&index| pattern.is_match(&texts[index])).collect())
}

impl Skill {
    /// What a search looks at.
    pub fn summary(&self) -> String {
        format!("{}\n{}\n{}", self.name, self.title.as_deref().unwrap_or_default(), self.description)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_are_split_and_a_rare_word_counts_most() {
        assert_eq!(tokens("readFiles class_ID 账本").collect::<Vec<_>>(), ["read", "file", "class", "id", "账", "本"]);
        let texts = ["review code", "review ledger_postings", "review docs", "other"].map(String::from);
        assert_eq!(ranked(&texts, "review a posting"), [1, 0, 2]);
        assert_eq!(matching(&texts, "^REVIEW [cd]").unwrap(), [0, 2]);
    }
}
