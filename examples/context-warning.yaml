# Warn the model and the user each time the context grows past 150,000 tokens.
hooks:
  - name: context-warning
    type: rule
    events: [PostToolUse, UserPromptSubmit]
    if: "ContextTokens > 150k"
    once: crossing
    context: "The context is nearly full. Write down what is left to do before you go on."
    notice: "The context holds {{ ContextTokens }} tokens. Consider compacting it."
