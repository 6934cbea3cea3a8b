//! The names that a prompt may use: the request's, and those that are worked out from it.

use std::sync::LazyLock;

use seed_protocol::{Request, draft7_schema};
use serde_json::{Map, Value, json};

use crate::nearest;
use crate::template::{Fault, Piece, Template};

/// Each name with the names under it. A list has those of its items, and `true` may hold anything.
static NAMES: LazyLock<Value> = LazyLock::new(|| {
    let schema = draft7_schema::<Request>();
    let mut names = names_in(&schema, &schema);
    let plain = |names: &str| names.split(' ').map(|name| (name.to_owned(), Value::Null)).collect::<Value>();
    let piece = plain("name path text");
    names["scope"] = plain("path language text numbered_text subject parents fence is_long may_change_callers");
    names["related"] = json!({"definitions": piece, "callers": piece, "files": piece});
    names["tests"] = plain("path framework uses_node_assert imports");
    names["tests"]["examples"] = piece;
    names["docs"] = plain("kind exist");
    names["wants"] = plain("edit tests report data commands in_place");
    names["report_language"] = Value::Null;
    names["input_text"] = Value::Null;
    names["context_scope"]["diagnostics"]["code_line"] = Value::Null;
    names
});

fn names_in(schema: &Value, root: &Value) -> Value {
    let only_choice = ["anyOf", "allOf"].into_iter().find_map(|key| schema[key].get(0));
    let target = schema["$ref"].as_str().and_then(|target| root.pointer(target.trim_start_matches('#')));
    match (target.or(only_choice).or(schema.get("items")), schema["properties"].as_object()) {
        (_, Some(fields)) => fields.iter().map(|(name, field)| (name.clone(), names_in(field, root))).collect(),
        (Some(inner), _) => names_in(inner, root),
        _ if schema.get("type").is_none_or(|kind| kind == "object") => true.into(),
        _ => Value::Null,
    }
}

impl Template {
    pub(crate) fn check_names(&self) -> Result<(), Fault> {
        check(&self.pieces, &mut vec![&*NAMES])
    }
}

fn check(pieces: &[Piece], stack: &mut Vec<&Value>) -> Result<(), Fault> {
    for piece in pieces {
        let Piece::Tag { name, line, section } = piece else { continue };
        let mut visible = stack.clone();
        for part in name.split('.').filter(|part| !part.is_empty() && part.parse::<usize>().is_err()) {
            let found =
                visible.iter().rev().find_map(|names| if names.is_boolean() { Some(*names) } else { names.get(part) });
            let unknown = || {
                let known =
                    visible.iter().filter_map(|names| names.as_object()).flat_map(Map::keys).map(String::as_str);
                let advice = nearest(part, known)
                    .map_or("`seed schema request` lists the names.".into(), |near| format!("Did you mean `{near}`?"));
                (*line, format!("A request has no `{name}`. {advice}"))
            };
            visible = vec![found.ok_or_else(unknown)?];
        }
        if let Some((is_inverted, body)) = section {
            let depth = stack.len();
            stack.extend(visible.last().filter(|_| !is_inverted));
            check(body, stack)?;
            stack.truncate(depth);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_must_exist_where_it_is_used() {
        let check = |source: &str| Template::parse(source).unwrap().check_names();
        check("{{context_scope.file_paths.0}} {{#context_scope.files}}{{content}} {{skill}}{{/context_scope.files}}")
            .unwrap();
        check("{{input.data.any}} {{#input}}{{any}}{{/input}} {{context_scope.line_ranges.0.start}}").unwrap();
        assert_eq!(
            check("\n{{scope.txt}}").unwrap_err(),
            (2, "A request has no `scope.txt`. Did you mean `text`?".into())
        );
        assert!(check("{{content}}").is_err() && check("{{instruction.text}}").is_err());
    }
}
