(call_expression function: (_) @callee arguments: (_) @arguments) @call
(composite_literal type: (_) @annotation) @cast
(type_assertion_expression type: (_) @annotation) @cast
(selector_expression operand: (_) @object field: (_) @property) @member
(qualified_type package: (_) @object name: (_) @property) @member
(generic_type type: (_) @value) @same
(index_expression operand: (_) @value) @index

(parenthesized_expression (_) @value) @same
(unary_expression operator: ["&" "*"] operand: (_) @value) @same
(pointer_type (_) @value) @same
; Of several results, only the first is followed.
(parameter_list . (parameter_declaration type: (_) @value)) @same
(slice_type element: (_) @value) @list
(array_type element: (_) @value) @list
(map_type value: (_) @value) @list
