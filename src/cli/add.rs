//! `add`: choose a test, say what it promises, and append that claim to the claims file.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result, anyhow, bail};
use claimgate_model::evidence::{TestRef, command::quoted};
use inquire::{InquireError, Select, Text};
use itertools::chain;

use super::{args::AddArgs, output, with_pipeline};
use crate::{
    gate::{Addition, Location, OfferedTest, TestChoice, TestQuery},
    render::escape::{line, lines, shell_line},
};

/// The matches that are shown at once.
const LISTED: usize = 10;

pub fn run(location: &Location, args: AddArgs) -> Result<()> {
    let is_a_terminal = io::stdin().is_terminal() && io::stderr().is_terminal();
    let choice = with_pipeline(location, |pipeline| {
        pipeline.find_test(args.test.as_deref(), &args.reports)
    })?;
    let (test, wording) = match choice {
        TestChoice::Found { test, wording } => (test, wording),
        TestChoice::Open {
            problem,
            words,
            tests,
        } => {
            if !is_a_terminal || tests.is_empty() {
                bail!(refusal(problem, &words, &tests, &args));
            }
            if let Some(problem) = problem {
                output::note(&problem);
            }
            let picked = pick(&tests, &words)?;
            (picked.test.clone(), Some(picked.wording.clone()))
        }
    };
    let options = typed_options(&args);
    let promise = match (args.promise, wording) {
        (Some(promise), _) => promise,
        (None, wording) if is_a_terminal => {
            let wording = line(&wording.unwrap_or_default());
            let question = Text::new("What does it promise?").with_initial_value(&wording);
            answer(question.prompt())?
        }
        (None, wording) => bail!(
            "say what it promises, as in:\n  {}",
            command(
                &options,
                &test,
                wording.as_deref().unwrap_or("What it promises")
            )
        ),
    };
    let addition = Addition {
        test,
        promise,
        id: args.id,
        status: args.status,
        implementation: args.implementation,
    };
    let (claim, file) = with_pipeline(location, |pipeline| {
        Ok((pipeline.add(addition)?, pipeline.project.claims.name()))
    })?;
    output::plain(&(lines(&format!("added to {file}:\n{}", claim.to_yaml("  "))) + "\n"))
}

/// The options that a suggested command must keep, each with a space after it.
fn typed_options(args: &AddArgs) -> String {
    let status = Some(&args.status).filter(|status| *status != "guaranteed");
    let options = chain!(
        args.id.iter().map(|id| ("id", id)),
        status.map(|status| ("status", status)),
        args.implementation.iter().map(|it| ("implementation", it)),
    );
    let typed = options.map(|(name, value)| format!("--{name}={} ", quoted(value)));
    typed.collect()
}

/// The command line that adds this claim.
pub fn command(options: &str, test: &TestRef, promise: &str) -> String {
    let test = test.to_string();
    let looks_like_an_option = test.starts_with('-') || promise.starts_with('-');
    let end_of_options = if looks_like_an_option { "-- " } else { "" };
    let (test, promise) = (quoted(&test), quoted(promise));
    shell_line(&format!(
        "claimgate add {options}{end_of_options}{test} {promise}"
    ))
}

fn refusal(problem: Option<String>, words: &str, tests: &[OfferedTest], args: &AddArgs) -> String {
    let (query, options) = (TestQuery::new(words), typed_options(args));
    let mut list = String::new();
    for offered in tests
        .iter()
        .filter(|it| query.score(it).is_some())
        .take(LISTED)
    {
        list += "\n  ";
        let promise = args.promise.as_ref().unwrap_or(&offered.wording);
        list += &command(&options, &offered.test, promise);
    }
    let problem = problem.unwrap_or_else(|| "name a test and its promise".into());
    match list.is_empty() {
        true => format!("{problem}; give FILE or FILE::CASE"),
        false => format!("{problem}. The best matches:{list}"),
    }
}

fn pick<'a>(tests: &'a [OfferedTest], words: &str) -> Result<&'a OfferedTest> {
    let label = |offered: &OfferedTest| match offered.is_documented {
        true => line(&format!("{}  ({})", offered.test, offered.wording)),
        false => line(&offered.test.to_string()),
    };
    // The picker asks for one test's score at a time, so the typed words are split once for all.
    let query = std::cell::RefCell::new((String::new(), TestQuery::new("")));
    let score = |typed: &str, _: &String, _: &str, position: usize| {
        let mut query = query.borrow_mut();
        if query.0 != typed {
            *query = (typed.into(), TestQuery::new(typed));
        }
        query.1.score(&tests[position])
    };
    let best_first =
        |scored: &mut [(usize, i64)]| scored.sort_by_key(|&(position, score)| (-score, position));
    let picker = Select::new("Which test?", tests.iter().map(label).collect())
        .with_starting_filter_input(words)
        .with_scorer(&score)
        .with_sorter(&best_first)
        .with_page_size(LISTED)
        .with_help_message("type to search, ↑↓ to move, Enter to choose, Esc to give up");
    let picked = answer(picker.raw_prompt())?;
    tests.get(picked.index).context("nothing was added")
}

fn answer<T>(given: Result<T, InquireError>) -> Result<T> {
    given.map_err(|error| match error {
        InquireError::OperationCanceled | InquireError::OperationInterrupted => {
            anyhow!("nothing was added")
        }
        other => anyhow!(other).context("the terminal cannot be used; give TEST and PROMISE"),
    })
}
