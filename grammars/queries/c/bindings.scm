[(compound_statement) (for_statement)] @block

(parameter_declaration type: (_) @annotation declarator: (_) @declarator) @parameter
(declaration type: (_) @annotation declarator: (_) @declarator) @variable
(field_declaration type: (_) @annotation declarator: (_) @declarator) @variable
(enum_specifier name: (_) @name body: (_)) @constant
(enumerator name: (_) @name) @constant
(preproc_def name: (_) @name) @constant
