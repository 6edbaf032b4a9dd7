//! Requests: what `http` and service hooks send, and the one path that they all take.

use crate::text::Text;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

/// A request with its templates rendered and its secrets still unfilled, so it may be stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Request {
    pub hook: String,
    pub event_id: String,
    pub target: Target,
    pub timeout: Duration,
    /// Further attempts, within the timeout, of a request that is waited for.
    pub retries: u32,
    /// A project's hook reaches private addresses only at a host that its URL spells out, or one in `network.allow`.
    pub from_project: bool,
    pub network: Network,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Target {
    Http(Http),
    Chat(Chat),
    Jenkins(Jenkins),
    Jira(Jira),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Http {
    pub url: Text,
    pub method: Method,
    pub headers: Vec<(String, Text)>,
    pub query: Vec<(String, Text)>,
    pub body: Option<Body>,
    /// The Standard Webhooks secret.
    pub sign: Option<Text>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Method {
    #[default]
    Post,
    Put,
    Patch,
    Get,
}

/// JSON whose strings may hold secrets. A `Text` at the top is the whole body, in the format that
/// the `Content-Type` header names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Body {
    Text(Text),
    /// Finished JSON, such as the event.
    Json(String),
    List(Vec<Body>),
    Object(Vec<(String, Body)>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Chat {
    pub service: ChatService,
    pub url: Text,
    pub secret: Option<Text>,
    pub message: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChatService {
    Slack,
    Feishu,
    Wecom,
    Dingtalk,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Jenkins {
    pub url: Text,
    /// `name`, or `folder/name`.
    pub job: Text,
    pub user: Option<Text>,
    pub token: Option<Text>,
    pub parameters: Vec<(String, Text)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Jira {
    pub url: Text,
    /// Given for Cloud. Without it the token is a Data Center personal access token.
    pub user: Option<Text>,
    pub token: Text,
    pub issue: Text,
    pub comment: Option<Text>,
    pub transition: Option<Text>,
}

/// The `network` section of the system and user layers, merged. Paths are absolute.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Network {
    /// Host names, `*.suffix`, addresses and CIDR ranges, each with an optional port.
    pub allow: Vec<String>,
    pub deny_private: bool,
    pub proxy: Option<Text>,
    pub ca_files: Vec<PathBuf>,
    /// PEM files that together hold the certificate chain and its key.
    pub client_cert: Vec<PathBuf>,
}
