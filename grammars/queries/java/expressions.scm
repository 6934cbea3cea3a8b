(method_invocation !object name: (_) @callee arguments: (_) @arguments) @call
(method_invocation object: (_) @object name: (_) @property arguments: (_) @arguments) @call
(object_creation_expression type: (_) @callee arguments: (_) @arguments) @new
(field_access object: (_) @object field: (_) @property) @member
(method_reference . (_) @object (identifier) @property .) @member
(scoped_type_identifier . (_) @object (type_identifier) @property .) @member
(generic_type . (_) @value) @generic
(generic_type (type_arguments (_) @argument)) @generic
(array_access array: (_) @value) @index
(cast_expression type: (_) @annotation) @cast
(this) @this
(super) @super

(parenthesized_expression (_) @value) @same
(ternary_expression consequence: (_) @value alternative: (_) @value) @same
(array_type element: (_) @value) @list
