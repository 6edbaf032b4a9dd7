# Format the Rust files that the agent writes, with any tool.
hooks:
  - name: format
    type: command
    events: [PostToolUse]
    if: "FileWrite(*.rs)"
    args: [rustfmt, --edition, "2024", "{{ files }}"]
    examples:
      match: [{ write: src/main.rs }]
      skip: [{ write: README.md }]
