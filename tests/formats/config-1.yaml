version: 1
model: work/big
models: {commit: fast}
aliases: {fast: "ollama/qwen3:4b"}
providers:
  work:
    format: chat
    base_url: https://llm.example.com/v1
    api_key: ${WORK_KEY}
    headers: {X-Team: build}
prices:
  work/big: {input: 3, output: 15, cached: 0.3}
budget: 8000
max_cost: 0.5
instructions: Answer in British English.
redact_patterns: ['ACME-\d+']
read_only: no
allow: [pytest*]
deny: [terraform apply*]
history_days: 7
mcp_servers:
  - name: time
    command: mcp-server-time
    args: [--local-timezone, UTC]
    env: {TZ: UTC}
  - name: docs
    url: https://mcp.example.com/mcp
language_servers:
  - {command: clangd, extensions: [.c, .h]}
