# Ask the company's approval service before anything that is hard to undo.
# If it says no, fails or takes more than five seconds, the call is refused.
hooks:
  - name: approval
    type: http
    events: [PreToolUse]
    if: "Bash(kubectl delete:*, terraform apply:*, terraform destroy:*) || FileWrite(deploy/**)"
    url: "${ENV:APPROVAL_URL}"
    headers:
      Authorization: "Bearer ${ENV:APPROVAL_TOKEN}"
    timeout: 5s
    retries: 2
    examples:
      match: ["kubectl -n prod delete pod api", { write: deploy/prod.yaml }]
      skip: ["kubectl get pods"]
