# On each developer's machine: the gateway decides, and is told what happened.
hooks:
  - name: team-policy
    type: http
    events: [PreToolUse]
    url: "${ENV:HOOKGATE_URL}/v1/events"
    headers:
      Authorization: "Bearer ${ENV:HOOKGATE_TOKEN}"
    retries: 2

  - name: team-feed
    type: http
    events: [PostToolUse]
    async: true
    url: "${ENV:HOOKGATE_URL}/v1/events"
    headers:
      Authorization: "Bearer ${ENV:HOOKGATE_TOKEN}"
    omit: [tool_response]
