//! Works out which variables go into the new function, and which come back.

use seed_context::Bound;
use seed_edit::words::{mentions, positions, words};
use seed_grammars::{Node, NodeExt, Role};

use super::{Declined, Selected};
use crate::syntax::{ancestors, enclosing_function, field, is_block};

#[derive(Default)]
pub(super) struct Flow<'a> {
    /// Each parameter's name, and its type if that is known.
    pub(super) parameters: Vec<(&'a str, Option<String>)>,
    pub(super) results: Vec<&'a str>,
    /// `const` or `let`, if the selection declares the results.
    pub(super) keyword: Option<&'a str>,
}

impl<'a> Selected<'_, 'a> {
    pub(super) fn flow(&self) -> Result<Flow<'a>, Declined> {
        let mut flow = Flow::default();
        let is_name = |node: Node<'a>| node.is_reference() || node.kind() == "shorthand_property_identifier_pattern";
        let references = self.names.references(&self.range);
        let mut seen: Vec<Node<'a>> = Vec::new();
        for node in self.find(false, is_name) {
            let name = self.file.text_of(node);
            let bound = self.names.bindings(node, name);
            let Some(first) = bound.first().filter(|first| {
                self.outermost.byte_range().contains(&first.name.start_byte()) && first.declaration != self.outermost
            }) else {
                continue;
            };
            let is_use = references.contains(&node) || bound.iter().any(|other| other.name == node);
            if !is_use || seen.contains(&first.name) {
                continue;
            }
            seen.push(first.name);
            self.trace(name, &bound, &mut flow)?;
        }
        Ok(flow)
    }

    /// Decides whether one local variable goes in, comes out, both, or neither.
    fn trace(&self, name: &'a str, bound: &[Bound<'a>], flow: &mut Flow<'a>) -> Result<(), Declined> {
        let inside = |node: &Node<'a>| self.range.contains(&node.start_byte());
        let (here, elsewhere): (Vec<_>, Vec<_>) = self.occurrences(name, bound).into_iter().partition(inside);
        let is_binding = |node: &Node<'a>| bound.iter().any(|other| other.name == *node);
        let is_write = |node: &Node<'a>| is_binding(node) || is_assigned(*node);
        let declares_variables = self.dialect.declares_variables;
        let is_written = here.iter().any(is_write);
        // An undeclared variable keeps its value from one turn of a loop to the next.
        let may_carry_over = !declares_variables && self.is_within(&["for_", "while_"]);
        if elsewhere.is_empty() && (!may_carry_over || self.sets_first(name, &here, false)) {
            return Ok(());
        }
        let is_value = |other: &Bound<'a>| {
            matches!(other.role, Role::Parameter | Role::Variable | Role::Element | Role::Function | Role::Import)
        };
        if !bound.iter().all(is_value) {
            if bound[0].role == Role::TypeVariable {
                return Ok(());
            }
            return Err(Declined::LocalType(name.into()));
        }
        let is_reassigned = here.iter().chain(&elsewhere).filter(|node| is_write(node)).count() > 1;
        if is_reassigned && here.iter().chain(&elsewhere).any(|node| self.is_in_closure(*node)) {
            return Err(Declined::Captured(name.into()));
        }
        let is_read_later =
            elsewhere.iter().any(|node| node.start_byte() >= self.range.end || self.is_in_closure(*node))
                || self.is_within(&["for_", "while_", "do_"]);
        if is_written && is_read_later && self.is_within(&["try_", "with_"]) {
            return Err(Declined::VisibleToHandler);
        }
        let is_result = is_written && is_read_later && !self.always_leaves();
        let is_declared_here = declares_variables && inside(&bound[0].name);
        if is_declared_here && !is_result && !elsewhere.is_empty() {
            return Err(Declined::UsedOutside(name.into()));
        }
        let is_set_here = is_declared_here || (!declares_variables && self.sets_first(name, &here, is_result));
        if !is_set_here {
            let Some(known) = bound.iter().find(|other| self.is_surely_set(other)) else {
                return Err(Declined::MaybeUnset(name.into()));
            };
            let is_tested = elsewhere.iter().any(|node| node.start_byte() < self.range.start && !is_binding(node));
            flow.parameters.push((name, self.type_of(known, is_tested)?));
        }
        if is_result {
            self.add_result(name, &bound[0], is_declared_here, flow)?;
        }
        Ok(())
    }

    fn add_result(
        &self,
        name: &'a str,
        bound: &Bound<'a>,
        is_declared_here: bool,
        flow: &mut Flow<'a>,
    ) -> Result<(), Declined> {
        let mut keyword = None;
        if is_declared_here {
            keyword = bound.declaration.parent().and_then(|statement| words(self.file.text_of(statement)).next());
            if !matches!(keyword, Some("const" | "let")) {
                return Err(Declined::MixedResults(name.into()));
            }
        }
        // A single statement cannot declare some results and assign the others.
        if !flow.results.is_empty() && flow.keyword.is_some() != keyword.is_some() {
            return Err(Declined::MixedResults(name.into()));
        }
        // `let` sorts after `const`, so one `let` makes all of the results mutable.
        flow.keyword = flow.keyword.max(keyword);
        flow.results.push(name);
        Ok(())
    }

    /// Every identifier in the outermost function that names the variable.
    fn occurrences(&self, name: &'a str, bound: &[Bound<'a>]) -> Vec<Node<'a>> {
        let same_variable = |node: &Node<'a>| {
            bound.iter().any(|own| own.name == *node)
                || self.names.bindings(*node, name).first().is_some_and(|other| other.name == bound[0].name)
        };
        let offset = self.outermost.start_byte();
        let places = positions(self.file.text_of(self.outermost), name)
            .filter_map(|at| self.file.root.named_descendant_for_byte_range(offset + at, offset + at + name.len()));
        let is_member = |node: &Node<'a>| {
            node.parent().is_some_and(|parent| {
                field(parent, "attribute") == Some(*node)
                    || parent.kind() == "keyword_argument" && field(parent, "name") == Some(*node)
            })
        };
        places
            .filter(|node| {
                node.kind().contains("identifier") && node.kind() != "property_identifier" && !is_member(node)
            })
            .filter(same_variable)
            .collect()
    }

    /// Whether a node is in another function, or in a generator expression that may run later.
    fn is_in_closure(&self, node: Node<'a>) -> bool {
        let is_lazy = |around: Node<'a>| {
            around.kind() == "generator_expression" && around.parent().is_none_or(|parent| parent.kind() != "call")
        };
        enclosing_function(&self.file, node) != Some(self.function) || ancestors(node).any(is_lazy)
    }

    /// Whether the statements assign a Python variable before they read it.
    fn sets_first(&self, name: &str, here: &[Node<'a>], on_every_path: bool) -> bool {
        let Some(first) = here.first() else { return false };
        let Some(setter) = ancestors(*first).find(|around| !around.kind().contains("pattern")) else { return false };
        let is_target = field(setter, "left").is_some_and(|left| left.byte_range().contains(&first.start_byte()))
            && field(setter, "right").is_some_and(|right| !mentions(self.file.text_of(right), name));
        match setter.kind() {
            "assignment" if is_target => setter.parent().is_some_and(|statement| {
                self.statements.contains(&statement)
                    || !on_every_path
                        && statement
                            .parent()
                            .is_some_and(|block| here.iter().all(|node| node.end_byte() <= block.end_byte()))
            }),
            "for_statement" => {
                is_target && !on_every_path && here.iter().all(|node| node.end_byte() <= setter.end_byte())
            }
            _ => false,
        }
    }

    /// Whether a binding always runs before the selected statements.
    fn is_surely_set(&self, bound: &Bound<'a>) -> bool {
        if bound.name.end_byte() > self.range.start {
            return false;
        }
        if bound.role == Role::Parameter {
            return true;
        }
        let declaration = bound.declaration;
        let mut enclosing = std::iter::once(declaration).chain(ancestors(declaration));
        let Some(statement) = enclosing.find(|node| node.parent().is_some_and(is_block)) else { return false };
        let holds_selection = |node: Node<'a>| node.byte_range().contains(&self.range.start);
        if matches!(statement.kind(), "for_statement" | "for_in_statement" | "with_statement") {
            return field(statement, "body").is_some_and(holds_selection);
        }
        let has_value = match declaration.kind() {
            "named_expression" => false,
            "assignment" => field(declaration, "right").is_some(),
            _ => true,
        };
        has_value
            && statement.parent().is_some_and(holds_selection)
            && !holds_selection(statement)
            && statement.kind() != "try_statement"
    }
}

/// Whether an identifier is the target of an assignment that does not declare it.
fn is_assigned(name: Node<'_>) -> bool {
    let Some(holder) = ancestors(name)
        .find(|around| !around.kind().contains("pattern") && around.kind() != "parenthesized_expression")
    else {
        return false;
    };
    let is_target = field(holder, "left").is_some_and(|left| left.byte_range().contains(&name.start_byte()));
    holder.kind() == "update_expression"
        || (is_target && (holder.kind().contains("assignment") || holder.kind() == "for_in_statement"))
}
