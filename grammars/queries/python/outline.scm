(function_definition name: (_) @name parameters: (_) @parameters return_type: (_)? @returns body: (_) @body) @function
(class_definition name: (_) @name body: (_) @body) @class
(class_definition superclasses: (argument_list (_) @base)) @class

[(import_statement) (import_from_statement) (future_import_statement)] @import
