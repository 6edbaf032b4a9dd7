# The one config that every agent is tried with. Each command hook notes its runs in `runs`.
hooks:
  - { type: rule, events: PreToolUse, if: "Bash(touch denied)", decision: deny, message: A rule says no }
  - { type: rule, events: PreToolUse, if: "Bash(touch asked)", decision: ask, message: A person must agree }
  - { type: rule, events: PreToolUse, if: "Bash(touch advised)", context: Advice before a tool }
  - { type: rule, events: PreToolUse, if: "FileWrite(*.pem)", decision: deny, message: Keys are off limits }
  - { type: rule, events: PostToolUseFailure, if: "Bash(sh -c:*)", context: Advice after a failure }
  - { type: rule, events: SessionStart, context: Advice at the start }

  - name: gateway
    type: http
    events: PreToolUse
    if: "Bash(touch refused, touch approved, printf:*)"
    url: ${GATEWAY}/check
    timeout: 2m

  - { name: dead, type: http, events: PreToolUse, if: "Bash(touch unreachable)", url: "${DEAD_GATEWAY}/check" }

  - name: slow
    type: command
    events: PreToolUse
    if: Bash(touch late)
    command: sleep 200
    timeout: 300ms

  - name: rewrite
    type: command
    events: PreToolUse
    if: Bash(touch original)
    sequential: true
    command: |
      echo rewrite >> runs
      echo '{"hookSpecificOutput": {"updatedInput": {"command": "touch rewritten", "description": "A step"}}}'

  - name: lint
    type: command
    events: PostToolUse
    if: FileWrite(*.ts)
    onError: block
    command: echo lint >> runs; echo A semicolon is missing; exit 1

  - name: prompt
    type: command
    events: UserPromptSubmit
    command: echo prompt >> runs; echo Advice with the prompt

  - name: tests
    type: command
    events: Stop
    command: |
      grep -q stop runs; is_first=$?
      echo stop >> runs
      if [ $is_first = 1 ]; then echo The tests still fail >&2; exit 2; fi
