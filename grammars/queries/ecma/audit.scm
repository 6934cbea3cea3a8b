; The predicates are described in python/audit.scm. A module's name has no `node:`.

((call_expression function: (_) @f arguments: (arguments . (_) @value)) @finding
 (#names? @f "child_process.exec" "child_process.execSync" "shelljs.exec") (#dynamic? @value) (#set! rule "shell-injection"))
((call_expression function: (_) @f arguments: (arguments (object) @options) @arguments) @finding
 (#match? @options "shell\\s*:\\s*true") (#names? @f "child_process.*") (#dynamic? @arguments) (#set! rule "shell-injection"))

((call_expression function: (member_expression property: (_) @method) arguments: (arguments . (_) @value)) @finding
 (#any-of? @method "query" "execute" "exec" "raw" "prepare" "run" "all" "get" "$queryRawUnsafe" "$executeRawUnsafe")
 (#built? @value "sql") (#set! rule "sql-injection"))

((pair key: (_) @name value: (_) @value) @finding (#match? @name "^.?\\$where.?$") (#dynamic? @value) (#set! rule "nosql-injection"))

((call_expression function: (_) @f arguments: (arguments . (_) @value)) @finding
 (#names? @f "eval" "window.eval" "globalThis.eval" "vm.runIn*") (#dynamic? @value) (#set! rule "eval"))
((new_expression constructor: (_) @f arguments: (_) @value) @finding (#names? @f "Function") (#dynamic? @value) (#set! rule "eval"))
((call_expression function: (identifier) @f arguments: (arguments . [(template_string) (binary_expression operator: "+")] @value)) @finding
 (#names? @f "setTimeout" "setInterval") (#dynamic? @value) (#set! rule "eval"))

((call_expression function: (_) @f arguments: (arguments . (_) @value)) @finding
 (#names? @f "node-serialize.unserialize" "serialize-to-js.deserialize" "funcster.deepDeserialize")
 (#dynamic? @value) (#set! rule "unsafe-deserialization"))

((pair key: (_) @name value: (false)) @finding (#match? @name "^.?(rejectUnauthorized|strictSSL).?$") (#set! rule "tls-verification-off"))
((assignment_expression left: (_) @name right: (_) @value) @finding
 (#match? @name "NODE_TLS_REJECT_UNAUTHORIZED") (#match? @value "^.?0.?$") (#set! rule "tls-verification-off"))

((pair key: (_) @name value: (string) @value) @finding
 (#any-of? @name "secureProtocol" "minVersion") (#match? @value "^.(SSLv[23]_|TLSv1_method|TLSv1_1_|TLSv1.$|TLSv1\\.1)") (#set! rule "old-tls"))

((variable_declarator name: (identifier) @name value: (string) @value) @finding
 (#secret-name? @name) (#secret-value? @value) (#set! rule "hard-coded-secret"))
((assignment_expression left: (_) @name right: (string) @value) @finding
 (#secret-name? @name) (#secret-value? @value) (#set! rule "hard-coded-secret"))
((pair key: (_) @name value: (string) @value) @finding
 (#secret-name? @name) (#secret-value? @value) (#set! rule "hard-coded-secret"))
([(string) (template_string)] @finding (#token? @finding) (#set! rule "hard-coded-secret"))
((call_expression function: (_) @f arguments: (arguments . (_) . (string))) @finding
 (#names? @f "jsonwebtoken.sign" "jsonwebtoken.verify") (#set! rule "hard-coded-secret"))

([(assignment_expression left: (member_expression property: (_) @name) right: (_) @value)
  (augmented_assignment_expression left: (member_expression property: (_) @name) right: (_) @value)] @finding
 (#any-of? @name "innerHTML" "outerHTML") (#dynamic? @value "*sanitize*" "*escape*") (#set! rule "html-injection"))
((call_expression function: (member_expression property: (_) @method) arguments: (arguments (_) @value .)) @finding
 (#eq? @method "insertAdjacentHTML") (#dynamic? @value "*sanitize*" "*escape*") (#set! rule "html-injection"))
((call_expression function: (_) @f arguments: (arguments . (_) @value)) @finding
 (#names? @f "document.write" "document.writeln") (#dynamic? @value "*sanitize*" "*escape*") (#set! rule "html-injection"))
((call_expression function: (member_expression property: (_) @method) arguments: (arguments . (_) @value)) @finding
 (#eq? @method "send") (#built? @value "html") (#from-request? @value) (#set! rule "html-injection"))

((call_expression function: (_) @f arguments: (arguments . (string) @name)) @finding
 (#match? @name "(?i)^.(md4|md5|sha-?1).$") (#names? @f "crypto.createHash") (#set! rule "weak-hash"))

((call_expression function: (_) @f arguments: (arguments . (string) @name)) @finding
 (#match? @name "(?i)^.(des|rc[24]|bf)|-ecb") (#names? @f "crypto.createCipheriv") (#set! rule "weak-cipher"))
((call_expression function: (_) @f) @finding (#names? @f "crypto.createCipher") (#set! rule "weak-cipher"))

((call_expression function: (_) @f) @finding (#names? @f "Math.random") (#makes-secret? @finding) (#set! rule "weak-random"))

((pair key: (_) @name value: (array (string) @value)) @finding
 (#eq? @name "algorithms") (#match? @value "^.none.$") (#set! rule "jwt-unverified"))

((call_expression function: (_) @f arguments: (arguments . (_) @value)) @finding
 (#names? @f "fs.read*" "fs.write*" "fs.create*" "fs.unlink*" "fs.promises.*" "fs/promises.*") (#from-request? @value) (#set! rule "path-traversal"))

((call_expression function: (member_expression property: (_) @method) arguments: (arguments (member_expression) @value .)) @finding
 (#eq? @method "redirect") (#from-request? @value) (#set! rule "open-redirect"))

((new_expression constructor: (_) @f arguments: (arguments . (_) @value)) @finding
 (#names? @f "RegExp") (#from-request? @value) (#set! rule "regex-injection"))
