//! A toy agent that asks hookgate before each shell line. Run it with `cargo run --example embed`.

use hookgate::{Decision, Engine, Event, Folders};
use serde_json::json;

const POLICY: &str = "
hooks:
  - {name: read-only-git, type: rule, events: PreToolUse, if: 'Bash(git status:*, git log:*)', decision: allow}
  - {name: no-force-push, type: rule, events: PreToolUse, if: 'Bash(git push --force:*)', decision: deny, message: Not here.}
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Without `config_text`, the engine reads the same files as `hookgate run`.
    let engine = Engine::builder(Folders::from_environment())
        .config_text("policy.yaml", POLICY)
        .build();
    if let Some(problem) = engine
        .problems()
        .into_iter()
        .find(|problem| problem.is_error)
    {
        return Err(problem.into());
    }

    let cwd = std::env::current_dir()?;
    for line in [
        "git status",
        "git status && make",
        "cd app; git push origin main --force",
        "$VCS push --force",
    ] {
        let event = Event::before_tool(
            "session-1",
            &cwd.to_string_lossy(),
            "Bash",
            json!({"command": line}),
        );
        let outcome = engine.decide(&event);
        let step = match outcome.verdict.decision {
            Some(Decision::Allow) => "run it".to_owned(),
            Some(Decision::Ask) => format!("ask the user: {}", outcome.verdict.reason),
            Some(Decision::Deny) => format!("tell the model: {}", outcome.verdict.reason),
            None => "apply the agent's own permission rules".to_owned(),
        };
        println!("{line}\n  {step}");
        for hook in &outcome.trace.hooks {
            println!(
                "  ({} {}, matching {})",
                hook.name,
                hook.outcome.name(),
                hook.grade.name()
            );
        }
    }
    Ok(())
}
