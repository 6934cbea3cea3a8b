((jsx_attribute (property_identifier) @name (jsx_expression (_) @value)) @finding
 (#eq? @name "dangerouslySetInnerHTML") (#dynamic? @value "*sanitize*" "*escape*") (#set! rule "html-injection"))
