(call_expression function: (_) @callee arguments: (_) @arguments) @call
(macro_invocation macro: (_) @callee) @call
(struct_expression name: (_) @callee) @new
(field_expression value: (_) @object field: (_) @property) @member
(scoped_identifier path: (_) @object name: (_) @property) @member
(scoped_type_identifier path: (_) @object name: (_) @property) @member
(generic_type type: (_) @value type_arguments: (type_arguments (_) @argument)) @generic
(index_expression . (_) @value) @index
(type_cast_expression type: (_) @annotation) @cast
(self) @this

(generic_function function: (_) @value) @same
(parenthesized_expression (_) @value) @same
(reference_expression value: (_) @value) @same
(unary_expression "*" (_) @value) @same
(try_expression (_) @value) @same
(await_expression (_) @value) @same
(reference_type type: (_) @value) @same
(abstract_type trait: (_) @value) @same
(dynamic_type trait: (_) @value) @same
(array_type element: (_) @value) @list
