(call function: (_) @callee arguments: (_) @arguments) @call
(attribute object: (_) @object attribute: (_) @property) @member
(member_type (type) @object (identifier) @property) @member
(subscript value: (_) @value subscript: (_) @argument) @generic
(generic_type (identifier) @value (type_parameter (type) @argument)) @generic
(string (string_content) @value) @quoted

(type (_) @value) @same
(parenthesized_expression (_) @value) @same
(await (_) @value) @same
(assignment right: (_) @value) @same
(named_expression value: (_) @value) @same
(boolean_operator (_) @value) @same
(binary_operator left: (_) @value operator: "|" right: (_) @value) @same
(union_type (_) @value) @same
(conditional_expression . (_) @value) @same
(conditional_expression (_) @value .) @same
(list . (_) @value) @list
