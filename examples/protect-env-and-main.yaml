# Keep the agent out of .env files and off the main branch.
hooks:
  - name: protect-env
    type: rule
    events: [PreToolUse]
    if: "(FileRead(.env, .env.*) || FileWrite(.env, .env.*)) && !FileRead(.env.example) && !FileWrite(.env.example)"
    decision: deny
    message: "Secrets live there. Use .env.example, or ask the user."
    examples:
      match: [{ read: .env }, { write: app/.env.local }, "grep KEY .env", "cp .env.example .env"]
      skip: ["cat .env.example"]

  - name: protect-main
    type: rule
    events: [PreToolUse]
    if: "GitPush(main, master)"
    decision: deny
    message: "Push a branch and open a pull request."
    examples:
      match: ["git push origin HEAD:main"]
      skip: ["git push origin fix/login"]
