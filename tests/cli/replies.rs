//! What an `http` hook sends, and the table of replies.

use crate::common::{Answer, Reply, Sandbox, Server};
use serde_json::{Value, json};

fn with_gate(server: &Server, settings: Value) -> Sandbox {
    let mut hook =
        json!({"type": "http", "name": "gate", "events": "PreToolUse", "url": server.url});
    hook.as_object_mut()
        .unwrap()
        .extend(settings.as_object().unwrap().clone());
    Sandbox::with_hooks(json!([hook]))
}

fn answer_to(reply: Reply, settings: Value) -> Answer {
    let server = Server::always(reply);
    with_gate(&server, settings).bash("ls")
}

#[test]
fn replies_that_do_not_object() {
    for (reply, context) in [
        (Reply::json(200, ""), ""),
        (Reply::json(204, ""), ""),
        (Reply::json(200, "{}"), ""),
        (Reply::json(200, r#"{"approved": true}"#), ""),
        (
            Reply::json(
                201,
                r#"{"approved": true, "message": "Proceed", "error": ""}"#,
            ),
            "Proceed",
        ),
        (
            Reply::json(
                200,
                r#"{"hookSpecificOutput": {"additionalContext": "note"}}"#,
            ),
            "note",
        ),
        (
            Reply::json(200, r#"{"ticket":7,"error":null}"#),
            r#"{"ticket":7,"error":null}"#,
        ),
        (Reply::json(200, "[1,2]"), "[1,2]"),
        (
            Reply::new(200, "text/plain", "[info] looks fine\n"),
            "[info] looks fine",
        ),
    ] {
        let answer = answer_to(reply, json!({}));
        assert_eq!(
            (answer.decision(), answer.context(), answer.notice()),
            ("", context, "")
        );
    }
}

#[test]
fn replies_that_deny_whatever_on_error_says() {
    for (reply, words) in [
        (
            Reply::json(200, r#"{"approved": false, "message": "freeze"}"#),
            "[gate] freeze",
        ),
        (
            Reply::json(200, r#"{"allowed": false, "reason": "freeze"}"#),
            "[gate] freeze",
        ),
        (Reply::json(200, r#"{"allow": false}"#), "refused"),
        (Reply::json(200, "\u{feff}{\"Approved\": false}"), "refused"),
        (Reply::json(200, "false"), "refused"),
        (
            Reply::json(
                200,
                r#"{"approved": true, "error": {"code": 7, "message": "freeze"}}"#,
            ),
            "[gate] freeze",
        ),
        (
            Reply::json(
                200,
                r#"{"approved": true, "decision": "block", "reason": "freeze"}"#,
            ),
            "freeze",
        ),
        (Reply::json(200, r#""{\"approved\": false}""#), "refused"),
        (Reply::json(200, r#"[{"approved": false}]"#), "refused"),
        (
            Reply::new(
                200,
                "text/plain",
                r#"{"approved": false, "message": "half \ud83d"}"#,
            ),
            "half",
        ),
        (
            Reply::new(200, "text/html", r#"{"approved": false}"#),
            "refused",
        ),
        (
            Reply::json(
                200,
                r#"{"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "freeze"}}"#,
            ),
            "[gate] freeze",
        ),
        (Reply::json(403, r#"{"error": "freeze"}"#), "[gate] freeze"),
        (
            Reply::new(403, "text/html", "<html><h1>Access denied</h1></html>"),
            "[gate] Access denied",
        ),
        (Reply::json(403, ""), "403"),
        (
            Reply::json(422, r#"{"approved": false, "message": "freeze"}"#),
            "freeze",
        ),
    ] {
        answer_to(reply, json!({"onError": "continue"})).assert("deny", words);
    }
}

#[test]
fn replies_that_are_failures() {
    for (reply, words) in [
        (
            Reply::json(500, r#"{"error": "database down"}"#),
            "500: database down",
        ),
        (
            Reply::new(401, "text/plain", "who are you"),
            "401: who are you",
        ),
        (Reply::json(202, r#"{"approved": true}"#), "202"),
        (
            Reply::json(302, "").header("Location", "/login"),
            "redirect",
        ),
        (
            Reply::new(200, "text/html", "<!doctype html><title>Sign in</title>"),
            "web page: Sign in",
        ),
        (Reply::json(200, r#"{"approved": tru"#), "broken JSON"),
        (
            Reply::json(200, r#"{"approved": "false"}"#),
            "true or false",
        ),
        (Reply::json(200, r#"{"approved": null}"#), "true or false"),
        (Reply::json(200, r#"{"decision": 1}"#), "`decision`"),
        (
            Reply::json(
                200,
                r#"{"hookSpecificOutput": {"updatedInput": {"command": "pwd"}}}"#,
            ),
            "sequential",
        ),
    ] {
        answer_to(reply.clone(), json!({})).assert("deny", words);
        let answer = answer_to(reply, json!({"onError": "continue"}));
        assert!(
            answer.decision().is_empty() && answer.notice().contains(words),
            "{answer:?}"
        );
    }
}

#[test]
fn a_silent_or_slow_server_blocks() {
    let slow = Server::start(|_| {
        std::thread::sleep(std::time::Duration::from_secs(30));
        Reply::json(200, "{}")
    });
    with_gate(&slow, json!({"timeoutMs": 300}))
        .bash("ls")
        .assert("deny", "The hook failed");

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    with_gate(&slow, json!({"url": url}))
        .bash("ls")
        .assert("deny", "The hook failed");
}

#[test]
fn approve_if_denies_everything_else() {
    let settings = json!({"approveIf": "response.result.allow == true", "onError": "continue"});
    answer_to(
        Reply::json(200, r#"{"result": {"allow": true}}"#),
        settings.clone(),
    )
    .assert_silent();
    for reply in [
        Reply::json(200, r#"{"result": {"allow": false, "reason": "freeze"}}"#),
        Reply::json(200, r#"{"result": {"allow": "true"}}"#),
        Reply::json(200, r#"{"approved": true}"#),
        Reply::json(200, "{}"),
        Reply::json(200, ""),
        Reply::json(202, r#"{"result": {"allow": true}}"#),
        Reply::json(500, r#"{"result": {"allow": true}}"#),
    ] {
        answer_to(reply, settings.clone()).assert("deny", "[gate]");
    }
}

#[test]
fn an_ignored_response_still_has_a_status() {
    answer_to(
        Reply::json(202, r#"{"approved": false}"#),
        json!({"response": "ignore"}),
    )
    .assert_silent();
    answer_to(Reply::json(500, ""), json!({"response": "ignore"})).assert("deny", "500");
}

#[test]
fn a_gate_is_sent_the_whole_call_and_the_machines_facts() {
    let server = Server::always(Reply::json(200, "{}"));
    let sandbox = with_gate(&server, json!({"if": "Bash(curl:*)"})).env("USER", "dev");
    sandbox.write(".git/HEAD", "ref: refs/heads/fix/ABC-1\n");
    sandbox.write(".git/config", "[remote \"fork\"]\n\turl = x\n[remote \"origin\"]\n\turl = https://me:hunter22@example.com/a.git\n");
    let line =
        "ls && curl -H 'Authorization: Bearer abcdef123456' \"a\nb\" '${ENV:USER} {{ cwd }}'";
    sandbox.bash(line).assert_silent();
    let body = server.received()[0].json();
    assert_eq!(
        (
            &body["tool_input"]["command"],
            &body["user"],
            body["commands"].as_array().unwrap().len()
        ),
        (&json!(line), &json!("dev"), 1)
    );
    assert_eq!(
        body["git"],
        json!({"branch": "fix/ABC-1", "remote": "https://example.com/a.git"})
    );
    assert!(body["hostname"].is_string() && body["context_tokens"].is_null());
}

#[test]
fn body_query_and_omit_shape_the_request() {
    let server = Server::always(Reply::json(200, "{}"));
    let sent = |settings: Value| {
        let sandbox = with_gate(&server, settings);
        let input = json!({"file_path": "/a&b", "content": "\"x\"\n"});
        sandbox
            .run(
                "claude",
                &sandbox.event(
                    "PreToolUse",
                    json!({"tool_name": "Write", "tool_input": input}),
                ),
            )
            .assert_silent();
        server.received().pop().unwrap()
    };
    let body = json!({"text": "wrote {{ tool_input.content }}", "files": "{{ files }}", "fixed": [1, true], "absent": "{{ Model }}"});
    assert_eq!(
        sent(json!({"body": body})).json(),
        json!({"text": "wrote \"x\"\n", "files": ["/a&b"], "fixed": [1, true], "absent": null})
    );

    let without = sent(json!({"omit": ["tool_input.content", "hostname"]})).json();
    assert_eq!(
        (&without["tool_input"], without.get("hostname")),
        (&json!({"file_path": "/a&b"}), None)
    );

    let get =
        sent(json!({"method": "get", "query": {"tool_name": "x"}, "omit": "tool_input.content"}));
    let query: Vec<(String, String)> =
        url::form_urlencoded::parse(get.target.split_once('?').unwrap().1.as_bytes())
            .into_owned()
            .collect();
    let expected = [
        ("hook_event_name", "PreToolUse"),
        ("session_id", "s1"),
        ("tool_input", r#"{"file_path":"/a&b"}"#),
        ("tool_name", "x"),
    ];
    assert_eq!(
        (get.method.as_str(), query),
        (
            "GET",
            expected
                .map(|(name, value)| (name.into(), value.into()))
                .into()
        )
    );
}
