# The team's policy and audit feed: HOOKGATE_TOKEN=… hookgate serve --config team-server.yaml
hooks:
  - name: no-cluster-deletes
    type: rule
    events: [PreToolUse]
    if: "Bash(kubectl delete:*)"
    decision: deny
    message: "Deletions go through the release pipeline."

  # Add PreToolUse to record refused calls too. Then no call passes while its record cannot be stored.
  - name: audit
    type: http
    events: [PostToolUse]
    async: true
    url: "${ENV:AUDIT_URL}"
