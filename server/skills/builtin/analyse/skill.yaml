name: analyse
version: 1.0.0
description: Answers a question about a file as JSON
intent_types: [data_analysis]
output_formats: [json_schema]
