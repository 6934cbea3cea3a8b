(function_declaration name: (_) @name parameters: (_) @parameters result: (_)? @returns body: (_)? @body) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name parameters: (_) @parameters result: (_)? @returns body: (_)? @body) @function
(method_elem name: (_) @name parameters: (_) @parameters result: (_)? @returns) @function
(type_spec name: (_) @name) @class
(type_spec type: [(struct_type) (interface_type)] @body) @class
(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (_) @base)))) @class
(type_spec type: (interface_type (type_elem (_) @base))) @class
(type_alias name: (_) @name type: (_) @value) @alias

(import_declaration) @import
