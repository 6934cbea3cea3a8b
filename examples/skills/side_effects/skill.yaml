name: side_effects
version: 1.0.0
description: Says whether a function has side effects, such as writing a file or printing
title: Check Side Effects
intent_types: [data_analysis]
output_formats: [json_schema]
