name: test
version: 1.0.0
description: Writes tests in the project's framework and usual place
intent_types: [test_generation]
output_formats: [code_diff, shell_commands]
title: Generate Test for
