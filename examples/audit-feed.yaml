# Send a signed record of every tool call and its verdict, without delaying the agent.
# Records wait on disk while the receiver is down. Credentials in them are masked.
hooks:
  - name: audit
    type: http
    events: [PreToolUse, SessionStart, SessionEnd]
    async: true
    url: "${ENV:AUDIT_URL}"
    sign: "${ENV:AUDIT_SECRET}" # echo whsec_$(openssl rand -base64 32)
    omit: [tool_input.content, tool_input.old_string, tool_input.new_string]
