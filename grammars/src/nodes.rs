use tree_sitter::Node;

/// What every bundled grammar names alike.
pub trait NodeExt<'t>: Sized {
    fn is_comment(&self) -> bool;
    fn is_string(&self) -> bool;
    /// A name that is looked up in scopes, unlike a member's.
    fn is_reference(&self) -> bool;
    /// From the root down to this node, itself included.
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
