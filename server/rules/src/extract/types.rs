//! The types of the new function's parameters.

use seed_context::Bound;
use seed_grammars::{Node, Role};

use super::{Declined, Selected};
use crate::syntax::field;

impl<'a> Selected<'_, 'a> {
    /// `is_tested` says that code before the selection uses the variable, and so may have narrowed its type.
    pub(super) fn type_of(&self, bound: &Bound<'a>, is_tested: bool) -> Result<Option<String>, Declined> {
        let declared = bound.annotation.map(|annotation| self.annotation_text(annotation));
        if !self.dialect.requires_types {
            let is_top_level = self.function == self.outermost && self.function.parent() == Some(self.file.root);
            let can_copy = is_top_level && bound.role == Role::Parameter && !bound.declaration.has_error();
            return Ok(if can_copy { declared } else { None });
        }
        let name = self.file.text_of(bound.name);
        let Some(mut found) = declared.or_else(|| self.inferred_type(bound)) else {
            return Err(Declined::UnknownType(name.into()));
        };
        if bound.declaration.kind() == "optional_parameter" {
            found += " | undefined";
        }
        if is_tested && (found.contains('|') || found == "unknown") {
            return Err(Declined::NarrowedType(name.into()));
        }
        Ok(Some(found))
    }

    fn annotation_text(&self, annotation: Node<'a>) -> String {
        self.file.text_of(annotation).trim_start_matches(':').trim().to_owned()
    }

    fn inferred_type(&self, bound: &Bound<'a>) -> Option<String> {
        let value = bound.value?;
        if bound.role == Role::Element {
            if value.kind() != "identifier" || field(bound.declaration, "operator")?.kind() != "of" {
                return None;
            }
            let annotation = self.names.bindings(value, self.file.text_of(value)).first()?.annotation?;
            let array = self.annotation_text(annotation);
            return Some(array.strip_suffix("[]")?.trim_start_matches("readonly ").to_owned());
        }
        let name = match (value.kind(), field(value, "operator").map(|operator| operator.kind())) {
            ("number", _) | ("binary_expression", Some("*" | "/" | "-" | "%")) => "number",
            ("string" | "template_string", _) => "string",
            ("true" | "false", _) | (_, Some("===" | "!==" | "<" | ">" | "<=" | ">=" | "!")) => "boolean",
            _ => return None,
        };
        Some(name.to_owned())
    }
}
