name: audit
version: 1.0.0
title: Security Audit of
description: Finds security weaknesses, each with its CWE and severity
intent_types: [security_audit]
output_formats: [json_schema]
