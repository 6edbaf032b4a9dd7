# Tell a DingTalk group before the agent changes a repository.
# For another chat, change `type` to slack, feishu or wecom; only Feishu also takes `secret`.
hooks:
  - name: announce-git
    type: dingtalk
    events: [PreToolUse]
    if: "Bash(git:*) && !Bash(git status:*, git diff:*, git log:*, git show:*)"
    async: false # the message is sent before the command runs
    onError: continue # a chat that is down does not stop the work
    url: "https://oapi.dingtalk.com/robot/send?access_token=${ENV:DINGTALK_TOKEN}"
    secret: "${ENV:DINGTALK_SECRET}"
    message: "{{ user }}'s agent is about to run: {{ tool_input.command | truncate(300) }}"
    examples:
      match: ["git push origin main"]
      skip: ["git status"]
