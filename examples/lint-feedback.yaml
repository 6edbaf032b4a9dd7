# Check each Python file that the agent writes, and hand the model what is wrong.
# Any linter that exits non-zero fits here: [ruff, check, "{{ files }}"]
hooks:
  - name: lint
    type: command
    events: [PostToolUse]
    if: "FileWrite(*.py)"
    args: [python3, -m, py_compile, "{{ files }}"]
    onError: block
