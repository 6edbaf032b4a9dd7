# Let Open Policy Agent judge every shell command: opa run --server opa.rego
# OPA answers 200 whatever it decides, and {} for a rule that it does not have,
# so only an explicit `true` approves.
hooks:
  - name: opa
    type: http
    events: [PreToolUse]
    if: "Bash"
    url: "${OPA_URL:-http://127.0.0.1:8181}/v1/data/agent/verdict"
    body:
      input:
        user: "{{ user }}"
        branch: "{{ GitBranch }}"
        commands: "{{ commands }}"
    approveIf: "response.result.allow == true"
