//! Starting a Jenkins build.

use super::attempt::{Attempt, Call, FORM};
use super::{Failure, Jenkins, http, location};

impl Jenkins {
    pub(super) fn send(&self, attempt: &mut Attempt) -> Result<(), Failure> {
        let base = attempt.url()?;
        // A multibranch project names the job of `fix/login` `fix%2Flogin`.
        let job = self.job.fill(&attempt.secrets, |data| {
            data.replace('%', "%25").replace('/', "%2F")
        })?;
        let names: Vec<_> = job.trim_matches('/').split('/').collect();
        if names.iter().any(|name| matches!(*name, "" | "." | "..")) {
            return Err(Failure::never(format!(
                "`{}` is not a job's name",
                crate::clip::printable(&job)
            )));
        }
        let parameters = self
            .parameters
            .iter()
            .map(|(name, value)| Ok((name, attempt.fill(value)?)));
        let form = http::form(parameters.collect::<Result<Vec<_>, String>>()?);
        let authorization = match (&self.user, &self.token) {
            (Some(user), Some(token)) => {
                Some(attempt.basic(&attempt.fill(user)?, &attempt.fill(token)?))
            }
            (None, None) => None,
            _ => {
                return Err(Failure::never(
                    "Jenkins needs both `user` and `token`, which is that user's API token",
                ));
            }
        };
        let post = |attempt: &Attempt, action: &str| {
            let url = location::below(
                &base,
                names.iter().flat_map(|name| ["job", name]).chain([action]),
            );
            let call = Call::new(reqwest::Method::POST, url)
                .body(FORM, form.clone())
                .header("content-length", &form.len().to_string())?;
            attempt.exchange(match &authorization {
                Some(authorization) => call.header("authorization", authorization)?,
                None => call,
            })
        };
        attempt.at_most_once("build", |attempt| {
            let mut response = post(
                attempt,
                if self.parameters.is_empty() {
                    "build"
                } else {
                    "buildWithParameters"
                },
            )?;
            // A job that has parameters refuses `build`, even if all have defaults.
            if response.status == 400 && self.parameters.is_empty() {
                response = post(attempt, "buildWithParameters")?;
            }
            let hint = match response.status {
                // 303: an equal build was already waiting.
                201 | 303 => return Ok(()),
                302 => "Jenkins did not queue the build, or wants a sign-in",
                400 => "Check that the job has parameters",
                401 | 403 => "Check `user`, that `token` is an API token, and the right to build",
                404 => "Check `job`, which is written folder/name",
                409 => "The job is disabled",
                _ => return Err(response.failure("Jenkins")),
            };
            Err(Failure::never(format!(
                "{}. {hint}",
                response.failure("Jenkins")
            )))
        })
    }

    pub(super) fn preview(&self) -> String {
        let parameters: String = self
            .parameters
            .iter()
            .map(|(name, value)| format!("\n{name}={value}"))
            .collect();
        format!("Jenkins build of {} at {}{parameters}", self.job, self.url)
    }
}
