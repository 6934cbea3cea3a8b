(call_expression function: (_) @callee arguments: (_) @arguments) @call
(field_expression argument: (_) @object field: (_) @property) @member
(cast_expression type: (_) @annotation) @cast

(struct_specifier name: (_) @value !body) @same
(union_specifier name: (_) @value !body) @same
(type_descriptor type: (_) @value) @same
(parenthesized_expression (_) @value) @same
(pointer_expression argument: (_) @value) @same
(subscript_expression argument: (_) @value) @same
