//! Checks the typed claims, and turns them into values.

use foldhash::{HashMap, HashSet};

use super::{
    Mistake,
    claim::{Claim, Claims, GUARANTEED, Terms},
    document::{At, ClaimEntry, Document, Values},
    keys::Fields,
    settings, subjects,
};
use crate::evidence::{Environment, Input, RepoPath, TestRef};

/// Each test's row holds a fingerprint of all the others.
const MAX_TESTS: usize = 1000;

pub fn claims(file: &str, document: Document, fields: Vec<Fields>) -> Result<Claims, Mistake> {
    if document.version.value != 1 {
        return Err(document.version.mistake(format!(
            "the version is {}, and this Claimgate reads version 1",
            document.version.value
        )));
    }
    let built_in = [GUARANTEED, "advisory", "planned", "rejected"].map(String::from);
    let declared = document
        .statuses
        .iter()
        .flatten()
        .map(|status| status.id.trim().to_lowercase());
    let mut shared = Shared {
        statuses: built_in.into_iter().chain(declared).collect(),
        inputs: inputs(&document.inputs)?,
        retired: document
            .retired_environments
            .0
            .iter()
            .map(|label| Environment::named(&label.value))
            .collect(),
        lines: HashMap::default(),
    };
    let claims = document
        .claims
        .into_iter()
        .zip(fields)
        .map(|(entry, fields)| shared.claim(entry, fields));
    let claims = claims.collect::<Result<Vec<_>, _>>()?;
    Ok(Claims {
        file: file.into(),
        subjects: subjects::ordered(&document.subjects.unwrap_or_default(), &claims)?,
        claims,
        retired: shared.retired,
        warnings: Vec::new(),
        coverage: document
            .coverage
            .map(settings::floors)
            .transpose()?
            .unwrap_or_default(),
        runners: document
            .runners
            .map(settings::runners)
            .transpose()?
            .unwrap_or_default(),
    })
}

fn outside(typed: &At<String>) -> Mistake {
    typed.mistake(format!(
        "`{}` leaves the repository; paths are relative to its root",
        typed.value
    ))
}

pub fn path(typed: &At<String>) -> Result<RepoPath, Mistake> {
    RepoPath::typed(typed.value.trim()).ok_or_else(|| outside(typed))
}

pub fn inputs(typed: &Values) -> Result<Vec<Input>, Mistake> {
    typed
        .0
        .iter()
        .map(|typed| path(typed).map(Input::new))
        .collect()
}

/// What the whole file says about each claim.
struct Shared {
    statuses: Vec<String>,
    inputs: Vec<Input>,
    retired: Vec<Environment>,
    /// The ids seen so far.
    lines: HashMap<String, u64>,
}

impl Shared {
    fn claim(&mut self, entry: At<ClaimEntry>, fields: Fields) -> Result<Claim, Mistake> {
        let entry = entry.value;
        let id = entry.id.value.trim().to_owned();
        if id.is_empty() || id.contains(char::is_control) {
            return Err(entry.id.mistake("an id is one line of text, and not empty"));
        }
        if let Some(line) = self.lines.insert(id.clone(), entry.id.line) {
            return Err(entry
                .id
                .mistake(format!("the id `{id}` is already used on line {line}")));
        }
        let status = entry.status.value.trim().to_lowercase();
        if !self.statuses.contains(&status) {
            let known = self.statuses.join(", ");
            return Err(entry.status.mistake(format!(
                "unknown status `{}`; use one of {known}, or declare it under `statuses`",
                entry.status.value
            )));
        }
        if let Some(excess) = entry.test.0.get(MAX_TESTS) {
            return Err(excess.mistake(format!(
                "a claim names at most {MAX_TESTS} tests; split it, and join the parts under `subjects`"
            )));
        }
        let mut tests = entry
            .test
            .0
            .iter()
            .map(test)
            .collect::<Result<Vec<_>, _>>()?;
        let mut seen = HashSet::default();
        tests.retain(|test| seen.insert(test.clone()));

        let implementation = inputs(&entry.implementation)?;
        let mut all = entry
            .source
            .0
            .iter()
            .filter_map(|typed| source(typed).transpose())
            .collect::<Result<Vec<_>, _>>()?;
        all.extend(implementation.iter().cloned());
        all.extend(tests.iter().map(|test| Input::new(test.source.clone())));
        all.extend(self.inputs.iter().cloned());
        let mut seen = HashSet::default();
        all.retain(|input| seen.insert(input.pattern().clone()));

        Ok(Claim {
            id,
            text: entry.claim.split_whitespace().collect::<Vec<_>>().join(" "),
            status,
            line: entry.id.line,
            sources: entry
                .source
                .0
                .into_iter()
                .map(|typed| typed.value)
                .collect(),
            implementation,
            tests,
            inputs: all,
            terms: Terms {
                allow_skips: entry.allow_skips.unwrap_or_default(),
                require_proven: entry.require.is_some(),
                deferred: entry.deferred.unwrap_or_default(),
                environments: entry
                    .environments
                    .0
                    .iter()
                    .map(|label| self.environment(label))
                    .collect::<Result<_, _>>()?,
            },
            fields,
        })
    }

    fn environment(&self, label: &At<String>) -> Result<Environment, Mistake> {
        Some(Environment::named(&label.value))
            .filter(|environment| !self.retired.contains(environment))
            .ok_or_else(|| {
                label.mistake(format!(
                    "`{}` is required here, and is also in `retired_environments`",
                    label.value
                ))
            })
    }
}

fn test(typed: &At<String>) -> Result<TestRef, Mistake> {
    let test = TestRef::parse(&typed.value).ok_or_else(|| outside(typed))?;
    if test.source.as_str().is_empty() || test.case.as_deref() == Some("") {
        return Err(typed.mistake(format!("`{}` is neither FILE nor FILE::CASE", typed.value)));
    }
    Ok(test)
}

/// A web address and a `#fragment` are only links.
fn source(typed: &At<String>) -> Result<Option<Input>, Mistake> {
    let file = typed
        .value
        .rsplit_once('#')
        .filter(|(_, fragment)| !fragment.contains('/'))
        .map_or(&*typed.value, |(file, _)| file);
    if file.is_empty() || file.starts_with("https://") || file.starts_with("http://") {
        return Ok(None);
    }
    RepoPath::typed(file)
        .map(|path| Some(Input::new(path)))
        .ok_or_else(|| outside(typed))
}
