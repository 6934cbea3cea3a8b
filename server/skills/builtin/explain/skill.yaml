name: explain
version: 1.0.0
description: Explains code in a short Markdown document
intent_types: [generate_report]
output_formats: [markdown_report]
title: Explain
