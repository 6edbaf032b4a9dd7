# When the agent opens a pull request, comment on the branch's issue and move it on.
# On a branch without a key such as ABC-12 in its name, the hook is skipped.
hooks:
  - name: jira
    type: jira
    events: [PostToolUse]
    if: "Bash(gh pr create:*)"
    url: "${ENV:JIRA_URL}"
    user: "${ENV:JIRA_EMAIL}" # leave out for Data Center
    token: "${ENV:JIRA_TOKEN}"
    issue: '{{ GitBranch | match("[A-Z][A-Z0-9]+-[0-9]+") }}'
    comment: 'Pull request: {{ tool_response | match("https://[A-Za-z0-9./_-]+/pull/[0-9]+") | default("opened") }}'
    transition: "In Review"
    examples:
      match: ["git push && gh pr create --fill"]
      skip: ["gh pr list"]
