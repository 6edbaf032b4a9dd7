//! Requests: what `http` and service hooks send, and the one path that they all take.

mod address;
mod attempt;
mod chat;
mod failure;
mod guard;
mod http;
mod jenkins;
mod jira;
mod location;
mod send;
mod sign;
pub(crate) mod tls;
mod transport;

pub(crate) use attempt::Progress;
pub(crate) use failure::{Failure, Retry};
pub(crate) use guard::check_allow_entry;
pub(crate) use http::check_header_name;
pub(crate) use location::check_url;
pub(crate) use transport::Response;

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

impl Target {
    pub fn url(&self) -> &Text {
        match self {
            Self::Http(Http { url, .. })
            | Self::Chat(Chat { url, .. })
            | Self::Jenkins(Jenkins { url, .. })
            | Self::Jira(Jira { url, .. }) => url,
        }
    }

    /// The host, if the URL spells it out.
    pub fn host(&self) -> Option<String> {
        location::literal_origin(self.url())?.host_str().map(str::to_owned)
    }

    /// Where it goes, fit to be shown: the host and port, or the secret that holds them.
    pub fn label(&self) -> String {
        location::label(self.url())
    }

    /// Every text, for rendering its templates.
    pub fn texts_mut(&mut self) -> Vec<&mut Text> {
        let mut texts = Vec::new();
        match self {
            Self::Http(http) => {
                texts.push(&mut http.url);
                texts.extend(http.headers.iter_mut().chain(&mut http.query).map(|(_, text)| text));
                texts.extend(http.body.iter_mut().flat_map(Body::texts_mut));
                texts.extend(&mut http.sign);
            }
            Self::Chat(chat) => {
                texts.extend([&mut chat.url, &mut chat.message]);
                texts.extend(&mut chat.secret);
            }
            Self::Jenkins(jenkins) => {
                texts.extend([&mut jenkins.url, &mut jenkins.job]);
                texts.extend(jenkins.user.iter_mut().chain(&mut jenkins.token));
                texts.extend(jenkins.parameters.iter_mut().map(|(_, text)| text));
            }
            Self::Jira(jira) => {
                texts.extend([&mut jira.url, &mut jira.token, &mut jira.issue]);
                texts.extend([&mut jira.user, &mut jira.comment, &mut jira.transition].into_iter().flatten());
            }
        }
        texts
    }

    /// The service's limits: at most so many requests in so much time.
    pub fn rate_limits(&self) -> &'static [(usize, Duration)] {
        match self {
            Self::Chat(chat) => chat.service.rate_limits(),
            Self::Jira(_) => jira::RATE_LIMITS,
            Self::Http(_) | Self::Jenkins(_) => &[],
        }
    }
}

impl Body {
    fn texts_mut(&mut self) -> Vec<&mut Text> {
        match self {
            Self::Text(text) => vec![text],
            Self::Json(_) => Vec::new(),
            Self::List(items) => items.iter_mut().flat_map(Self::texts_mut).collect(),
            Self::Object(fields) => fields.iter_mut().flat_map(|(_, field)| field.texts_mut()).collect(),
        }
    }
}
