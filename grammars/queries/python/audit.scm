; #names?     what a name is, through imports and aliases. A trailing * matches any ending
; #dynamic?   not a constant, nor passed through one of these sanitisers
; #built?     a string of SQL or of HTML, put together from something dynamic
; #passes?    the call has one of these keyword arguments, and #lacks? the opposite

((call function: (_) @f arguments: (argument_list . (_) @value)) @finding
 (#names? @f "os.system" "os.popen" "subprocess.getoutput" "subprocess.getstatusoutput" "asyncio.create_subprocess_shell")
 (#dynamic? @value "shlex.quote" "shlex.join") (#set! rule "shell-injection"))
((call function: (_) @f arguments: (argument_list . (_) @value)) @finding
 (#names? @f "subprocess.*") (#passes? @finding "shell=True")
 (#dynamic? @value "shlex.quote" "shlex.join") (#set! rule "shell-injection"))

((call function: [(attribute attribute: (_) @method) (identifier) @method] arguments: (argument_list . (_) @value)) @finding
 (#any-of? @method "execute" "executemany" "executescript" "raw" "read_sql" "read_sql_query" "text" "RawSQL")
 (#built? @value "sql") (#set! rule "sql-injection"))

((call function: (_) @f arguments: (argument_list . (_) @value)) @finding
 (#names? @f "eval" "exec" "builtins.eval" "builtins.exec") (#dynamic? @value) (#set! rule "eval"))

((call function: (_) @f arguments: (argument_list . (_) @value)) @finding
 (#names? @f "pickle.load" "pickle.loads" "pickle.Unpickler" "cPickle.load*" "dill.load*" "marshal.load*" "jsonpickle.decode")
 (#dynamic? @value "pickle.dumps" "marshal.dumps") (#set! rule "unsafe-deserialization"))

((call function: (_) @f arguments: (argument_list . (_) @value) @arguments) @finding
 (#not-match? @arguments "Safe|BaseLoader") (#names? @f "yaml.load" "yaml.load_all" "yaml.unsafe_load*")
 (#dynamic? @value) (#set! rule "unsafe-yaml"))

((call function: (_) @f arguments: (argument_list (keyword_argument name: (_) @name value: (false)))) @finding
 (#any-of? @name "verify" "ssl" "verify_ssl") (#names? @f "requests.*" "httpx.*" "aiohttp.*" "boto3.*") (#set! rule "tls-verification-off"))
((call function: (_) @f) @finding (#names? @f "ssl._create_unverified_context") (#set! rule "tls-verification-off"))
((assignment left: (attribute attribute: (_) @name) right: (_) @value) @finding
 (#eq? @name "verify_mode") (#names? @value "ssl.CERT_NONE") (#set! rule "tls-verification-off"))
((assignment left: (attribute object: (_) @session attribute: (_) @name) right: (false)) @finding
 (#eq? @name "verify") (#names? @session "requests.*") (#set! rule "tls-verification-off"))

((attribute attribute: (_) @name) @finding
 (#match? @name "^PROTOCOL_(SSLv[23]|TLSv1|TLSv1_1)$") (#names? @finding "ssl.*") (#set! rule "old-tls"))

((call function: (attribute attribute: (_) @method) arguments: (_) @policy) @finding
 (#eq? @method "set_missing_host_key_policy") (#match? @policy "AutoAddPolicy|WarningPolicy") (#set! rule "host-key-unchecked"))

((assignment left: [(identifier) @name (attribute attribute: (_) @name)] right: (string) @value) @finding
 (#secret-name? @name) (#secret-value? @value) (#set! rule "hard-coded-secret"))
((keyword_argument name: (_) @name value: (string) @value) @finding
 (#secret-name? @name) (#secret-value? @value) (#set! rule "hard-coded-secret"))
((pair key: (string) @name value: (string) @value) @finding
 (#secret-name? @name) (#secret-value? @value) (#set! rule "hard-coded-secret"))
((string) @finding (#token? @finding) (#set! rule "hard-coded-secret"))

((call function: (_) @f arguments: (argument_list . (_) @value)) @finding
 (#names? @f "markupsafe.Markup" "flask.Markup" "django.utils.safestring.mark_safe" "django.utils.html.mark_safe" "django.http.HttpResponse" "flask.make_response")
 (#built? @value "html") (#set! rule "html-injection"))
((call function: (_) @f arguments: (argument_list . (_) @value)) @finding
 (#names? @f "markupsafe.Markup" "flask.Markup" "django.utils.safestring.mark_safe") (#from-request? @value) (#set! rule "html-injection"))
((call function: (_) @f) @finding
 (#names? @f "jinja2.Environment") (#passes? @finding "autoescape=False") (#set! rule "html-injection"))

((call function: (_) @f arguments: (argument_list . (_) @value)) @finding
 (#names? @f "flask.render_template_string") (#dynamic? @value) (#set! rule "template-injection"))

((call function: (_) @f) @finding
 (#names? @f "hashlib.md5" "hashlib.sha1" "Crypto.Hash.MD5.new" "Crypto.Hash.SHA1.new")
 (#lacks? @finding "usedforsecurity=False") (#hashes-input? @finding) (#set! rule "weak-hash"))
((call function: (_) @f arguments: (argument_list . (string) @name)) @finding
 (#match? @name "(?i)^.(md4|md5|sha1).$") (#names? @f "hashlib.new") (#lacks? @finding "usedforsecurity=False") (#set! rule "weak-hash"))

((call function: (_) @f) @finding
 (#names? @f "Crypto.Cipher.DES*" "Crypto.Cipher.ARC4.*" "Crypto.Cipher.Blowfish.*" "cryptography.hazmat.primitives.ciphers.modes.ECB")
 (#set! rule "weak-cipher"))
((attribute attribute: (_) @name) @finding (#eq? @name "MODE_ECB") (#names? @finding "Crypto*") (#set! rule "weak-cipher"))

((call function: (_) @f) @finding
 (#names? @f "random.random" "random.randint" "random.randrange" "random.choice" "random.choices" "random.getrandbits" "random.sample")
 (#makes-secret? @finding) (#set! rule "weak-random"))

((call function: (_) @f) @finding (#names? @f "tempfile.mktemp") (#set! rule "insecure-temp-file"))

((call function: (_) @f arguments: (_) @arguments) @finding
 (#match? @arguments "verify(_signature.)?\\s*[:=]\\s*False") (#names? @f "jwt.decode" "jose.jwt.decode") (#set! rule "jwt-unverified"))

((call function: (_) @f) @finding
 (#names? @f "flask.Flask().run") (#passes? @finding "debug=True") (#set! rule "debug-server"))

((call function: (_) @f) @finding
 (#names? @f "lxml.etree.XMLParser") (#passes? @finding "resolve_entities=True") (#set! rule "xml-entities"))

((call function: (_) @f arguments: (argument_list . (_) @value)) @finding
 (#names? @f "open" "flask.send_file") (#from-request? @value) (#set! rule "path-traversal"))
