# Start a Jenkins build once a push has succeeded.
hooks:
  - name: build
    type: jenkins
    events: [PostToolUse]
    if: "Bash(git push:*) && !Bash(git push --dry-run:*)"
    url: "${ENV:JENKINS_URL}"
    job: "team/app" # folder/name
    user: "${ENV:JENKINS_USER}"
    token: "${ENV:JENKINS_TOKEN}" # that user's API token
    parameters:
      BRANCH: "{{ GitBranch }}"
    examples:
      match: ["git push -u origin HEAD"]
      skip: ["git push --dry-run"]
