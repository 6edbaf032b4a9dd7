//! Reading shell lines. For now every line is one program that cannot be read.

use crate::grade::Grade;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Dialect {
    Bash,
    PowerShell,
    Cmd,
}
pub(crate) struct Setting<'a> {
    pub dialect: Dialect,
    pub home: Option<&'a str>,
    pub wrappers: &'a [String],
}
pub(crate) struct Line<'a> {
    pub programs: Vec<Program<'a>>,
    pub grantable: bool,
}
pub(crate) struct Program<'a>(&'a str);
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
}
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PathForm {
    Exact,
    Glob,
    Tail,
}
pub(crate) struct FileUse<'a> {
    pub path: Cow<'a, str>,
    pub access: Access,
    pub form: PathForm,
    pub redirection: bool,
    pub tree: bool,
}
pub(crate) struct Push {
    pub grade: Grade,
    pub destinations: Vec<Destination>,
}
pub(crate) enum Destination {
    Branch(String),
    Current,
    All,
    Unknown,
}
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pattern(String);
pub(crate) struct PatternError {
    pub offset: usize,
    pub message: String,
    pub hint: Option<String>,
}

pub(crate) fn read<'a>(text: &'a str, _: &Setting) -> Line<'a> {
    Line {
        programs: vec![Program(text)],
        grantable: false,
    }
}
pub(crate) fn patched_files(_: &str) -> impl Iterator<Item = &str> {
    std::iter::empty()
}

impl<'a> Program<'a> {
    pub fn name(&self) -> Option<&str> {
        None
    }
    pub fn text(&self) -> Cow<'a, str> {
        self.0.into()
    }
    pub fn unreadable(&self) -> bool {
        true
    }
    pub fn files(&self) -> &[FileUse<'a>] {
        &[]
    }
    pub fn directory(&self) -> Option<&str> {
        None
    }
    pub fn after_branch_switch(&self) -> bool {
        false
    }
    pub fn git_push(&self) -> Option<Push> {
        None
    }
    pub fn may_commit(&self) -> bool {
        true
    }
}

impl Pattern {
    pub fn parse_list(text: &str) -> Result<Vec<Self>, PatternError> {
        Ok(vec![Self(text.into())])
    }
    pub fn program_names(&self) -> Option<Vec<&str>> {
        None
    }
    pub fn grade(&self, _: &Line, _: usize) -> Grade {
        Grade::Unsure
    }
}
