//! Checks the typed claims, and turns them into values.

use foldhash::HashMap;
use itertools::Itertools;

use super::{
    Break, Claim, Claims, ClaimsYaml, GUARANTEED, Mistake, OtherKeys, Terms,
    breaks::MAX_BREAK_BYTES,
    document::{BreakEntry, ClaimEntry},
    max_age::MaxAge,
    settings, sources, subjects,
    typed::{At, Values, inputs, outside, path},
};
use crate::evidence::{Environment, PathPattern, TestRef, text::on_one_line};

/// Each test's row holds a fingerprint of all the others.
const MAX_TESTS: usize = 1000;
const MAX_BREAKS: usize = 100;
/// Each of these is a fingerprint in the ledger.
const MAX_INPUTS_IN_ALL: usize = 500_000;

pub fn claims<const V1: bool>(file: &str, document: ClaimsYaml<V1>) -> Result<Claims, Mistake> {
    let retired = document.retired_environments.texts();
    let built_in = [GUARANTEED, "advisory", "planned", "rejected"].map(String::from);
    let declared = document.statuses.iter().flatten();
    let declared = declared.map(|status| status.known.id.trim().to_lowercase());
    let mut shared = FileWide {
        reach: document.reach.unwrap_or(true),
        max_age: document.max_age,
        statuses: built_in.into_iter().chain(declared).collect(),
        inputs: inputs(&document.inputs)?,
        retired: retired.map(Environment::named).collect(),
        lines_by_id: HashMap::default(),
    };
    ensure_few_shared_inputs(&document.inputs, document.claims.len())?;
    let mut claims = Vec::new();
    for entry in document.claims {
        claims.push(shared.claim(entry.known, entry.others)?);
    }
    let subjects = Vec::from_iter(document.subjects.into_iter().flatten().map(|it| it.known));
    let coverage = document.coverage.map(settings::floors).transpose()?;
    let runners = document.runners.map(settings::runners).transpose()?;
    Ok(Claims {
        file: file.into(),
        guard: settings::guard(document.guard)?,
        reach: shared.reach,
        subjects: subjects::ordered(&subjects, &claims)?,
        claims,
        retired: shared.retired,
        warnings: Vec::new(),
        coverage: coverage.unwrap_or_default(),
        runners: runners.unwrap_or_default(),
    })
}

/// What the whole file says about each claim.
struct FileWide {
    reach: bool,
    max_age: Option<MaxAge>,
    statuses: Vec<String>,
    inputs: Vec<PathPattern>,
    retired: Vec<Environment>,
    lines_by_id: HashMap<String, u64>,
}

impl FileWide {
    fn claim(&mut self, entry: ClaimEntry, keys: OtherKeys) -> Result<Claim, Mistake> {
        let id = self.unique_id(&entry.id)?;
        let status = self.status(&entry.status)?;
        let tests = tests(&entry.test)?;
        let implementation = inputs(&entry.implementation)?;
        let mut documents = Vec::new();
        for typed in &entry.source.0 {
            documents.extend(sources::document(typed, entry.fragments_are_links)?);
        }
        let test_files = tests.iter().map(|it| PathPattern::new(it.source.clone()));
        let other_inputs = [&*implementation, &Vec::from_iter(test_files), &self.inputs].concat();
        let all_inputs = documents.iter().map(|it| &it.input).chain(&other_inputs);
        Ok(Claim {
            id,
            text: on_one_line(&entry.claim),
            status,
            line: entry.id.line,
            watched_in_part: sources::watched_in_part(&documents, &other_inputs),
            inputs: all_inputs.unique_by(|it| it.pattern()).cloned().collect(),
            documents,
            terms: Terms {
                allow_skips: entry.allow_skips.unwrap_or_default(),
                require_proven: entry.require.is_some(),
                deferred: entry.deferred.unwrap_or_default(),
                environments: self.environments(&entry.environments)?,
                reach: entry.reach.unwrap_or(self.reach),
                max_age: entry.max_age.or(self.max_age),
            },
            sources: entry.source.texts().map(String::from).collect(),
            implementation,
            tests,
            quote: entry.quote.as_deref().map(on_one_line),
            owner: (!entry.owner.0.is_empty()).then(|| entry.owner.texts().join(" ")),
            note: entry.note,
            breaks: breaks(entry.breaks.unwrap_or_default())?,
            fields: keys.into_fields(),
        })
    }

    fn unique_id(&mut self, typed: &At<String>) -> Result<String, Mistake> {
        let id = typed.value.trim();
        if id.is_empty() || id.contains(char::is_control) {
            return Err(typed.mistake("an id is one line of text, and not empty"));
        }
        match self.lines_by_id.insert(id.into(), typed.line) {
            Some(line) => {
                Err(typed.mistake(format!("the id `{id}` is already used on line {line}")))
            }
            None => Ok(id.into()),
        }
    }

    fn status(&self, typed: &At<String>) -> Result<String, Mistake> {
        let status = typed.value.trim().to_lowercase();
        if self.statuses.contains(&status) {
            return Ok(status);
        }
        Err(typed.mistake(format!(
            "unknown status `{}`; use one of {}, or declare it under `statuses`",
            typed.value,
            self.statuses.join(", ")
        )))
    }

    fn environments(&self, labels: &Values) -> Result<Vec<Environment>, Mistake> {
        let mut environments = Vec::new();
        for label in &labels.0 {
            let environment = Environment::named(&label.value);
            if self.retired.contains(&environment) {
                return Err(label.mistake(format!(
                    "`{}` is required here, and is also in `retired_environments`",
                    label.value
                )));
            }
            environments.push(environment);
        }
        Ok(environments)
    }
}

fn ensure_few_shared_inputs(shared: &Values, claims: usize) -> Result<(), Mistake> {
    match shared.0.get(MAX_INPUTS_IN_ALL / claims.max(1)) {
        Some(excess) => Err(excess.mistake(format!(
            "{} shared inputs on each of {claims} claims are above the limit of \
             {MAX_INPUTS_IN_ALL} in all; name their folders, or use globs",
            shared.0.len()
        ))),
        None => Ok(()),
    }
}

fn tests(typed: &Values) -> Result<Vec<TestRef>, Mistake> {
    if let Some(excess) = typed.0.get(MAX_TESTS) {
        return Err(excess.mistake(format!(
            "a claim names at most {MAX_TESTS} tests; split it, and join the parts under `subjects`"
        )));
    }
    let tests: Vec<_> = typed.0.iter().map(test).try_collect()?;
    Ok(tests.into_iter().unique().collect())
}

fn test(typed: &At<String>) -> Result<TestRef, Mistake> {
    let test = TestRef::parse(&typed.value).ok_or_else(|| outside(typed))?;
    if test.source.as_str().is_empty() || test.case.as_deref() == Some("") {
        return Err(typed.mistake(format!("`{}` is neither FILE nor FILE::CASE", typed.value)));
    }
    Ok(test)
}

fn breaks(entries: Vec<BreakEntry>) -> Result<Vec<Break>, Mistake> {
    if let Some(excess) = entries.get(MAX_BREAKS) {
        let message = format!("a claim has at most {MAX_BREAKS} breaks");
        return Err(excess.file.mistake(message));
    }
    let mut breaks = Vec::new();
    for entry in entries {
        let (replace, with) = (entry.replace, entry.with);
        for text in [&replace, &with] {
            if text.value.len() > MAX_BREAK_BYTES {
                let message = format!("a break's text has at most {MAX_BREAK_BYTES} bytes");
                return Err(text.mistake(message));
            }
        }
        let edit = Break::new(path(&entry.file)?, &replace.value, &with.value);
        if edit.replace.trim().is_empty() {
            return Err(replace.mistake("`replace` is empty; give text that is in the file once"));
        } else if edit.replace == edit.with {
            return Err(with.mistake("`with` equals `replace`, so nothing would be broken"));
        } else if !breaks.contains(&edit) {
            breaks.push(edit);
        }
    }
    Ok(breaks)
}
