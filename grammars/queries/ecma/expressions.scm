(call_expression function: (_) @callee arguments: (_) @arguments) @call
(new_expression constructor: (_) @callee arguments: (_)? @arguments) @new
(member_expression object: (_) @object property: (_) @property) @member
(subscript_expression object: (_) @value) @index
(this) @this
(super) @super

(parenthesized_expression (_) @value) @same
(await_expression (_) @value) @same
(assignment_expression right: (_) @value) @same
(ternary_expression consequence: (_) @value alternative: (_) @value) @same
(binary_expression left: (_) @value operator: ["||" "??"] right: (_) @value) @same
(binary_expression operator: "&&" right: (_) @value) @same
(array . (_) @value) @list
