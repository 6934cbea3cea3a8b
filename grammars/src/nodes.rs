use std::ops::Range;

use tree_sitter::Node;

/// Questions about a node that have the same answer in every bundled grammar.
pub trait NodeExt<'t>: Sized {
    fn is_comment(&self) -> bool;
    fn is_string(&self) -> bool;
    /// Whether the node is a name that is looked up in scopes. A member's name is not.
    fn is_reference(&self) -> bool;
    /// The nodes from `root` down to this node, including both.
    fn path_from(&self, root: Node<'t>) -> Vec<Node<'t>>;
    fn named(&self) -> Vec<Node<'t>>;
}

impl<'t> NodeExt<'t> for Node<'t> {
    fn is_comment(&self) -> bool {
        self.kind().ends_with("comment")
    }

    fn is_string(&self) -> bool {
        self.is_named()
            && (matches!(self.kind(), "string" | "template_string") || self.kind().ends_with("string_literal"))
    }

    fn is_reference(&self) -> bool {
        matches!(
            self.kind(),
            "identifier"
                | "type_identifier"
                | "shorthand_property_identifier"
                | "package_identifier"
                | "namespace_identifier"
        )
    }

    fn path_from(&self, root: Node<'t>) -> Vec<Node<'t>> {
        std::iter::successors(Some(root), |node| if node == self { None } else { node.child_with_descendant(*self) })
            .collect()
    }

    fn named(&self) -> Vec<Node<'t>> {
        self.named_children(&mut self.walk()).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visit {
    Children,
    Skip,
}

/// Visits `root` and what is below it in source order, without recursion.
pub fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Node<'t>) -> Visit) {
    let mut cursor = root.walk();
    loop {
        if visit(cursor.node()) == Visit::Children && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

/// Like `walk`, but visits only the nodes that overlap `range`. The cost does not grow with the text before it.
pub fn walk_range<'t>(root: Node<'t>, range: &Range<usize>, mut visit: impl FnMut(Node<'t>) -> Visit) {
    let mut cursor = root.walk();
    while cursor.node().start_byte() < range.end {
        let node = cursor.node();
        if node.end_byte() > range.start && visit(node) == Visit::Children {
            let has_jumped =
                node.start_byte() < range.start && cursor.goto_first_child_for_byte(range.start - 1).is_some();
            if has_jumped || cursor.goto_first_child() {
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_through_a_range_skips_only_what_is_outside_it() {
        let text = "# c\n@d\ndef f(a):\n    # c\n    return [a, 'é']\n\n\nclass C:\n    x = (1\n".repeat(4);
        let tree = crate::Language::for_id("python").unwrap().parse(&text);
        for range in (0..text.len()).flat_map(|start| [0, 1, 30].map(|length| start..start + length)) {
            let (mut expected, mut found) = (Vec::new(), Vec::new());
            walk(tree.root_node(), |node| {
                let overlaps = node.end_byte() > range.start && node.start_byte() < range.end;
                expected.extend(overlaps.then_some(node));
                if overlaps { Visit::Children } else { Visit::Skip }
            });
            walk_range(tree.root_node(), &range, |node| {
                found.push(node);
                Visit::Children
            });
            assert_eq!(found, expected, "{range:?}");
        }
    }
}
