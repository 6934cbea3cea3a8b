name: review
version: 1.0.0
description: Judges whether a diff keeps the code's behaviour
intent_types: [data_analysis]
output_formats: [json_schema]
input_format: code_diff
