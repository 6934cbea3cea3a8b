//! The built-in engine's patterns. A pattern names its rule with `#set!`, and may ask its caller questions.

use std::ops::Range;

use tree_sitter::{Node, Query, QueryCursor, QueryPredicateArg, StreamingIterator};

use crate::{Language, Parsed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RuleSet {
    Rewrites,
    Audit,
}

pub struct RuleMatch<'t> {
    query: &'static Query,
    pattern: usize,
    captures: Vec<(u32, Node<'t>)>,
}

/// A predicate that tree-sitter does not know, such as `(#constant? @value)`.
pub struct Question<'t> {
    pub name: &'static str,
    pub node: Node<'t>,
    pub words: Vec<&'static str>,
}

impl Language {
    pub fn has_rules(&self) -> bool {
        self.rules.is_some()
    }

    fn rule_query(&'static self, set: RuleSet) -> Option<&'static Query> {
        let rules = self.rules.as_ref()?;
        let query = match set {
            RuleSet::Rewrites => &rules.rewrites,
            RuleSet::Audit => &rules.audit,
        };
        Some(query.compiled.get_or_init(|| {
            Query::new(&(self.grammar)(), query.source).unwrap_or_else(|error| panic!("{self:?}'s rules: {error}"))
        }))
    }
}

impl<'t> Parsed<'t> {
    /// The matches that touch a range, and for which every question was answered with yes.
    pub fn rule_matches(
        &self,
        set: RuleSet,
        range: &Range<usize>,
        answer: &mut dyn FnMut(&Question<'t>) -> bool,
    ) -> Vec<RuleMatch<'t>> {
        let Some(query) = self.language.rule_query(set) else { return Vec::new() };
        let mut cursor = QueryCursor::new();
        let mut matches = cursor.set_byte_range(range.clone()).matches(query, self.root, self.text.as_bytes());
        let mut found = Vec::new();
        while let Some(candidate) = matches.next() {
            let holds = query.general_predicates(candidate.pattern_index).iter().all(|predicate| {
                let Some(QueryPredicateArg::Capture(index)) = predicate.args.first() else { return false };
                let words = predicate.args.iter().filter_map(|argument| {
                    if let QueryPredicateArg::String(word) = argument { Some(&**word) } else { None }
                });
                let node = candidate.nodes_for_capture_index(*index).next();
                node.is_some_and(|node| answer(&Question { name: &predicate.operator, node, words: words.collect() }))
            });
            if holds {
                let captures = candidate.captures().iter().map(|capture| (capture.index, capture.node)).collect();
                found.push(RuleMatch { query, pattern: candidate.pattern_index, captures });
            }
        }
        found
    }
}

impl<'t> RuleMatch<'t> {
    pub fn rule(&self) -> &'static str {
        self.query
            .property_settings(self.pattern)
            .iter()
            .find_map(|property| property.value.as_deref())
            .unwrap_or_default()
    }

    pub fn node(&self, capture: &str) -> Option<Node<'t>> {
        let index = self.query.capture_index_for_name(capture)?;
        self.captures.iter().find(|(other, _)| *other == index).map(|(_, node)| *node)
    }
}
