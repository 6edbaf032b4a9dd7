# Keep the agent working until the tests pass, but only if it has edited code since they last did.
hooks:
  - name: tests
    type: command
    events: [Stop]
    if: "Edited(*.py, *.rs, *.ts, *.go)"
    command: make test >&2 # make fails with status 2, which passes on stderr only
    timeout: 5m
    onError: block
