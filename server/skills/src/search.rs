//! Searches the names and descriptions of skills and tools.

use std::hash::BuildHasher as _;

use seed_protocol::{Error, Result};

/// Lower-case words, with identifiers split and a plural's `s` dropped.
pub fn tokens(text: &str) -> impl Iterator<Item = String> + '_ {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut is_after_lowercase = false;
    for (at, c) in text.char_indices() {
        // CJK text has no spaces, so each of its characters starts a word.
        if (is_after_lowercase && c.is_uppercase()) || c >= '\u{2e80}' {
            pieces.push(&text[start..at]);
            start = at;
        }
        is_after_lowercase = c.is_lowercase();
    }
    pieces.push(&text[start..]);
    let words = pieces.into_iter().flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).map(|word| singular(word).to_lowercase())
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with('s')).unwrap_or(word)
}

/// Hashes of the longer words. The menu compares keywords for every skill, and hashes are quick to compare.
pub(crate) fn keywords(text: &str) -> impl Iterator<Item = u64> + '_ {
    tokens(text).filter(|word| word.len() > 3).map(|word| rustc_hash::FxBuildHasher.hash_one(word))
}

struct IdentifierTokenizer;

impl bm25::Tokenizer for IdentifierTokenizer {
    fn tokenize(&self, text: &str) -> Vec<String> {
        tokens(text).collect()
    }
}

/// The indexes of the texts that match `words`, best first by BM25.
pub fn ranked(texts: &[String], words: &str) -> Vec<usize> {
    let documents = texts.iter().enumerate().map(|(index, text)| bm25::Document::new(index, text));
    let engine =
        bm25::SearchEngineBuilder::<usize, u32, _>::with_tokenizer_and_documents(IdentifierTokenizer, documents)
            .build();
    let mut found = engine.search(words, None);
    found.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.document.id.cmp(&b.document.id)));
    found.into_iter().map(|result| result.document.id).collect()
}

/// The indexes of the texts that have a line which the pattern matches, in any letter case.
pub fn matching(texts: &[String], pattern: &str) -> Result<Vec<usize>> {
    let pattern = regex::RegexBuilder::new(pattern).case_insensitive(true).multi_line(true).build();
    let pattern = pattern.map_err(|error| {
        Error::usage("That is not a regular expression.").hint(format!("Mend it: {error}")).caused_by(error)
    })?;
    Ok((0..texts.len()).filter(|&index| pattern.is_match(&texts[index])).collect())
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
