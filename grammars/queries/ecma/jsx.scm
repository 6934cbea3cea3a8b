(jsx_opening_element name: (_) @callee) @tag
(jsx_self_closing_element name: (_) @callee) @tag
(jsx_closing_element name: (_) @name) @label
