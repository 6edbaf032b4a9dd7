//! Hiding credentials that appear in event data.
//!
//! A credential is known by its shape (`ghp_…`) or by what stands before it (`PASSWORD=…`). The text
//! is read once, word by word. Only the credential goes, so the record still shows what was run.

use serde_json::Value;
use std::borrow::Cow;
use std::ops::Range;

const MASK: &str = "***";

/// How issuers' tokens start, and the length of the shortest.
const PREFIXES: &[(&str, usize)] = &[
    ("AIza", 35),
    ("AKIA", 20),
    ("ASIA", 20),
    ("ATATT", 30),
    ("LTAI", 16),
    ("AKID", 30),
    ("SEC", 60),
    ("dckr_pat_", 24),
    ("gho_", 20),
    ("ghp_", 20),
    ("ghr_", 20),
    ("ghs_", 20),
    ("ghu_", 20),
    ("github_pat_", 30),
    ("glpat-", 20),
    ("hf_", 34),
    ("npm_", 36),
    ("pypi-AgE", 40),
    ("rk_live_", 20),
    ("sk-", 20),
    ("sk_live_", 20),
    ("sk_test_", 20),
    ("whsec_", 20),
    ("xapp-", 20),
    ("xoxa-", 20),
    ("xoxb-", 20),
    ("xoxp-", 20),
    ("xoxs-", 20),
];

/// How the names of credentials end, without `_` and `-`.
const NAME_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "accountkey",
    "signingkey",
    "encryptionkey",
    "masterkey",
    "authorization",
    "credential",
    "credentials",
    "cookie",
];

/// What stands before the secret part of a chat bot's URL.
const BOT_URLS: &[&str] = &[
    "hooks.slack.com/services/",
    "/bot/v2/hook/",
    "/webhook/send?key=",
    "discord.com/api/webhooks/",
];

/// Whether a variable, field, option or header of this name holds a credential.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let ends_with = |ending: &&str| {
        let mut letters = name
            .bytes()
            .rev()
            .filter(|byte| !matches!(byte, b'_' | b'-'));
        ending.bytes().rev().all(|wanted| {
            letters
                .next()
                .is_some_and(|letter| letter.to_ascii_lowercase() == wanted)
        })
    };
    NAME_ENDINGS.iter().any(ends_with)
        || ["_PASS", "_PWD", "_KEY", "_PAT", "_auth", "SSHPASS"]
            .iter()
            .any(|ending| name.ends_with(ending))
}

pub(crate) fn json(value: &mut Value) {
    match value {
        Value::String(string) => {
            if let Cow::Owned(masked) = text(string) {
                *string = masked;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(json),
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(name, value)| field(name, value)),
        _ => {}
    }
}

pub(crate) fn field(name: &str, value: &mut Value) {
    match value {
        Value::String(string) if !string.is_empty() && is_secret_name(name) => {
            *string = MASK.into()
        }
        _ => json(value),
    }
}

pub(crate) fn text(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let (mut masked, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(gap) = bytes[at..].iter().position(|byte| is_word(*byte)) {
        let word = run(text, at + gap, is_word);
        at = word.end;
        if let Some(secret) = secret_at(text, word).filter(|secret| !secret.is_empty()) {
            masked.extend([&text[copied..secret.start], MASK]);
            (copied, at) = (secret.end, secret.end);
        }
    }
    if copied == 0 {
        text.into()
    } else {
        (masked + &text[copied..]).into()
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// Whether the byte can be part of a value that has no quotes round it.
fn is_bare(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !b"\"'`;&|<>(),\\".contains(&byte)
}

/// The bytes from `start` on that pass `test`, which treats all bytes outside ASCII alike.
fn run(text: &str, start: usize, test: impl Fn(u8) -> bool) -> Range<usize> {
    start
        ..start
            + text.as_bytes()[start..]
                .iter()
                .take_while(|byte| test(**byte))
                .count()
}

fn after_spaces(text: &str, start: usize) -> usize {
    run(text, start, |byte| byte == b' ' || byte == b'\t').end
}

/// The credential that `word` is, or announces.
fn secret_at(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let (name, rest) = (&text[word.clone()], &text[word.end..]);
    let is_random = |token: &str| {
        token
            .bytes()
            .any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
    };
    if name.len() >= 16 {
        if PREFIXES.iter().any(|(prefix, shortest)| {
            name.len() >= *shortest && name.strip_prefix(prefix).is_some_and(is_random)
        }) {
            return Some(run(text, word.start, |byte| {
                is_word(byte)
                    || byte == b'+'
                    || byte == b'='
                    || byte == b'/' && name.starts_with("whsec_")
            }));
        }
        if name.starts_with("eyJ") && rest.starts_with(".ey") {
            return Some(run(text, word.start, |byte| is_word(byte) || byte == b'.'));
        }
    }
    if rest.starts_with("://") {
        let authority = run(text, word.end + 3, |byte| {
            !byte.is_ascii_whitespace() && !b"/\"'".contains(&byte)
        });
        let user = &text[authority.clone()][..text[authority.clone()].rfind('@')?];
        return literal(
            text,
            authority.start + user.find(':')? + 1..authority.start + user.len(),
        );
    }
    match name {
        "-----BEGIN" => private_key(text, word.end),
        "Bearer" | "bearer" if rest.starts_with(' ') => value(text, word.end + 1).filter(|token| {
            token.len() >= 16 || token.len() >= 8 && is_random(&text[token.clone()])
        }),
        "services" | "hook" | "key" | "webhooks" => {
            let before = text.get(..word.end + 1)?;
            BOT_URLS
                .iter()
                .any(|url| before.ends_with(url))
                .then(|| value(text, word.end + 1))?
        }
        "-u" | "--user" if follows(text, word.start, &["curl "]) => {
            let pair = value(
                text,
                run(text, word.end, |byte| byte == b' ' || byte == b'=').end,
            )?;
            literal(
                text,
                pair.start + text[pair.clone()].find(':')? + 1..pair.end,
            )
        }
        "-a" if follows(text, word.start, &["redis-cli "]) => {
            value(text, after_spaces(text, word.end))
        }
        _ if rest.starts_with('>') && text[..word.start].ends_with('<') && is_secret_name(name) => {
            Some(run(text, word.end + 1, |byte| {
                byte != b'<' && byte != b'\n'
            }))
            .filter(|inside| text[inside.end..].starts_with("</"))
        }
        "-p" if follows(text, word.start, &["sshpass ", " login "]) => {
            value(text, after_spaces(text, word.end))
        }
        _ if name.starts_with("-p") && follows(text, word.start, &["mysql", "mariadb"]) => {
            value(text, word.start + 2)
        }
        // Most words: plain ones, with no `=` or `:` after them.
        _ if name.bytes().all(|byte| byte.is_ascii_lowercase())
            && rest.starts_with(' ')
            && !rest.trim_ascii_start().starts_with(['=', ':']) =>
        {
            None
        }
        _ if rest.starts_with(['=', ':', ' ', '"', '\'', '\\']) && is_secret_name(name) => {
            assigned(text, word)
        }
        _ => None,
    }
}

/// Whether one of the `programs` is named shortly before `at`, in the same command.
fn follows(text: &str, at: usize, programs: &[&str]) -> bool {
    let before = &text[text.floor_char_boundary(at.saturating_sub(300))..at];
    let command = before.rsplit([';', '|']).next().unwrap_or_default();
    programs.iter().any(|program| command.contains(program))
}

/// The value in `NAME=value`, `"name": "value"`, `--name value` and the like.
fn assigned(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let sign = after_spaces(
        text,
        run(text, word.end, |byte| b"\\\"']".contains(&byte)).end,
    );
    let start = match text.as_bytes()[sign..] {
        [b'=', b'=' | b'>', ..] | [b':', b':', ..] => return None,
        [b'=', ..] if sign == word.end => sign + 1,
        [b':', b'=', ..] => after_spaces(text, sign + 2),
        [b'=' | b':', ..] => after_spaces(text, sign + 1),
        [next, ..]
            if next != b'-'
                && (name.starts_with("--")
                    || name.contains("secret_access")
                    || name == "_authToken"
                    || text[..word.start].ends_with("ENV "))
                && text[word.end..].starts_with(' ') =>
        {
            after_spaces(text, word.end)
        }
        _ => return None,
    };
    if name.eq_ignore_ascii_case("cookie") || name.eq_ignore_ascii_case("set-cookie") {
        return literal(
            text,
            run(text, start, |byte| {
                is_bare(byte) || byte == b';' || byte == b' '
            }),
        )
        .filter(|found| !found.is_empty())
        .or_else(|| value(text, start));
    }
    let found = value(text, start)?;
    let is_scheme = ["bearer", "basic", "token"]
        .iter()
        .any(|scheme| text[found.clone()].eq_ignore_ascii_case(scheme));
    match text.as_bytes().get(found.end) {
        Some(b' ') if is_scheme => value(text, found.end + 1),
        // What was found is a type, as in `apiKey: string = "…"`.
        Some(b' ') if text[found.end..].starts_with(" = ") => value(text, found.end + 3),
        // Source code that fetches a credential.
        Some(b'(') => None,
        _ => Some(found),
    }
}

/// The quoted or bare value that starts at `start`.
fn value(text: &str, start: usize) -> Option<Range<usize>> {
    let found = match text.as_bytes()[start..] {
        [b'\'', ..] => return Some(run(text, start + 1, |byte| byte != b'\'' && byte != b'\n')),
        [b'\\', b'"', ..] => run(text, start + 2, |byte| !b"\\\"\n".contains(&byte)),
        [b'"', ..] => run(text, start + 1, |byte| byte != b'"' && byte != b'\n'),
        _ => run(text, start, is_bare),
    };
    literal(text, found)
}

/// A reference such as `$TOKEN` is no secret, and a substitution is a command that must stay visible.
fn literal(text: &str, found: Range<usize>) -> Option<Range<usize>> {
    let value = &text[found.clone()];
    (!value.starts_with(['$', '{']) && !value.contains("$(") && !value.contains('`'))
        .then_some(found)
}

/// The inside of a PEM private key, which may have been cut short.
fn private_key(text: &str, after_begin: usize) -> Option<Range<usize>> {
    let label = run(text, after_begin, |byte| {
        byte.is_ascii_uppercase() || byte == b' '
    });
    let start = run(text, label.end, |byte| byte == b'-').end;
    text[label].contains("PRIVATE KEY").then(|| {
        let inside = run(text, start, |byte| {
            byte.is_ascii_alphanumeric() || byte.is_ascii_whitespace() || b"+/=\\:,".contains(&byte)
        });
        // An encrypted key has headers with dashes in them.
        let ahead = &text[inside.end..text.floor_char_boundary(inside.end + 8192)];
        start
            ..inside.end
                + if ahead.starts_with('-') {
                    ahead.find("-----END").unwrap_or(0)
                } else {
                    0
                }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_what_is_between_the_marks() {
        for case in [
            "export GITHUB_TOKEN=«abc» && DB_PASS='«a b»' make",
            "TOKEN= make; echo «ghp_0123456789abcdefghij» «AKIAIOSFODNN7EXAMPLE» «sk-proj-0123456789abcdef»",
            r#"curl -H "Authorization: Bearer «abc»" -H 'X-Api-Key: «k»' -u me:«pw» https://u:«p@ss»@h/x?access_token=«t»&a=1"#,
            r#"{"password": "«é é»", "user": "me"} {\"apiKey\":\"«k»\"}"#,
            "gh auth --token «t» --password=«p» --token-file f; mysql -p«pw» db; mkdir -p a",
            "sshpass -p «pw» ssh h; docker login -u me -p «pw»",
            "«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» https://hooks.slack.com/services/«T0/B0/x»",
            "-----BEGIN RSA PRIVATE KEY-----«\nMIIE+/=\n»-----END RSA PRIVATE KEY-----",
            "curl -H 'Cookie: «a=1; b=2»' h",
            r#"const apiKey: string = "«k»"; os.environ["API_TOKEN"] = "«t»""#,
            "ENV API_TOKEN «t»\n<password>«p w»</password> <token> redis-cli -a «pw»; npm config set //r/:_authToken «t»",
            r#"TOKEN=$T PASSWORD="$(cat f)" curl -H "Authorization: Bearer ${ENV:T}" https://h:80/a@b"#,
            "let token = fetch(); if token == x; Token::new; max_tokens: 5; the bearer of a token is; PWD=/a",
            "docker run -u 1:1 -p 80:80 sk-learn-is-a-python-library",
        ] {
            let expected: Vec<_> = case.split(['«', '»']).step_by(2).collect();
            assert_eq!(text(&case.replace(['«', '»'], "")), expected.join(MASK));
        }
    }

    #[test]
    fn hides_fields_by_name() {
        let mut value =
            serde_json::json!({"a": [{"client_secret": "x", "tokens": "5", "cmd": "A_TOKEN=b c"}]});
        json(&mut value);
        assert_eq!(
            value,
            serde_json::json!({"a": [{"client_secret": "***", "tokens": "5", "cmd": "A_TOKEN=*** c"}]})
        );
    }

    #[test]
    fn any_text_can_be_masked() {
        let pieces = [
            "token",
            "=",
            ":",
            " ",
            "\"",
            "'",
            "\\",
            "é",
            "://",
            "@",
            "-u",
            "-p",
            "curl ",
            "mysql",
            "Bearer",
            "key",
            "cookie",
            "-----BEGIN",
            " PRIVATE KEY",
            "-",
            "\n",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let sample: String = (0..8).map(|_| random.choice(pieces).unwrap()).collect();
            let masked = text(&sample);
            assert!(masked == sample || masked.contains(MASK), "{sample}");
        }
    }
}
