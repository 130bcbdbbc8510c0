//! The commands that run tests. `plan` prints them as lines of shell, and `run` starts them with
//! the options that write a report.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::TestRef;

/// Stands for the report's path, in a runner's options and in a user's template.
pub const REPORT: &str = "{report}";

/// Windows refuses command lines above 32,767 characters, and a report's options need some.
const LONGEST: usize = 28_000;

/// One word for a POSIX shell. Always in single quotes where it needs any, which
/// `render::escape::shell_line` relies on.
pub fn quoted(word: &str) -> String {
    let whole = |word: &str| {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:@+,".contains(c);
        match !word.is_empty() && word.chars().all(is_plain) {
            true => word.to_owned(),
            false => format!("'{}'", word.replace('\'', r"'\''")),
        }
    };
    match word.split_once('=') {
        Some((option, value)) if option.starts_with('-') => {
            format!("{}={}", whole(option), whole(value))
        }
        _ => whole(word),
    }
}

/// A path that no program can mistake for an option.
pub fn plain_path(path: &str) -> String {
    match path.starts_with(['-', '@']) {
        true => format!("./{path}"),
        false => path.into(),
    }
}

/// Such a path as a word for a shell.
pub fn path_argument(path: &str) -> String {
    quoted(&plain_path(path))
}

/// How a runner is made to write a report. [`REPORT`] may stand in the options and variables.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reporting {
    options: &'static [&'static str],
    variables: Vec<(&'static str, &'static str)>,
    /// `None` for the path that it is given.
    place: Option<ReportPlace>,
}

impl Reporting {
    pub const fn to_path(options: &'static [&'static str]) -> Self {
        Self {
            options,
            variables: Vec::new(),
            place: None,
        }
    }

    pub const fn to(place: ReportPlace, options: &'static [&'static str]) -> Self {
        Self {
            options,
            variables: Vec::new(),
            place: Some(place),
        }
    }

    /// Passes a reporter's source in `CLAIMGATE_SCRIPT`. On Windows a launcher such as `npx.cmd`
    /// takes no argument of several lines.
    pub fn with_script(self, source: &'static str) -> Self {
        self.with_variable("CLAIMGATE_SCRIPT", source)
    }

    pub fn with_variable(mut self, name: &'static str, value: &'static str) -> Self {
        self.variables.push((name, value));
        self
    }
}

/// Where a command leaves its report.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReportPlace {
    /// A file, or a folder of files.
    Path(PathBuf),
    Output,
    /// Both streams in one, in the order that they are written.
    OutputAndErrors,
    /// A glob from the repository's root, for a runner that cannot be told where to write.
    InCheckout(String),
}

/// An option that selects tests by a list of patterns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FilterOption {
    /// Its words, with `{}` for the list.
    words: &'static str,
    separator: &'static str,
    precedes_targets: bool,
}

impl FilterOption {
    pub const fn new(words: &'static str, separator: &'static str) -> Self {
        Self {
            words,
            separator,
            precedes_targets: false,
        }
    }

    pub const fn before_targets(mut self) -> Self {
        self.precedes_targets = true;
        self
    }
}

/// A command, in words of plain text. Those that differ only in `targets` and `patterns` can run
/// as one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestCommand {
    folder: String,
    variables: Vec<(String, String)>,
    /// A command that must succeed first.
    first: Vec<String>,
    words: Vec<String>,
    /// A user's own line of shell, in place of the words. The report's path goes between the pieces.
    line: Option<Vec<String>>,
    /// With the number of words that stand before its options.
    reporting: Option<(usize, Reporting)>,
    /// Commands with different keys are never joined.
    key: String,
    /// Keeps one target's failure from stopping the others.
    keep_going: Option<&'static str>,
    filter: Option<FilterOption>,
    targets: BTreeSet<Vec<String>>,
    patterns: BTreeSet<String>,
}

impl TestCommand {
    /// `words` are split at spaces, so text from the project goes to [`Self::argument`].
    pub fn new(words: &str) -> Self {
        Self::default().words(words)
    }

    pub fn of_shell(pieces: Vec<String>) -> Self {
        Self {
            line: Some(pieces),
            ..Self::default()
        }
    }

    pub fn words(mut self, words: &str) -> Self {
        self.words
            .extend(words.split_whitespace().map(String::from));
        self
    }

    pub fn argument(self, text: impl Into<String>) -> Self {
        self.arguments([text])
    }

    pub fn arguments(mut self, texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.words.extend(texts.into_iter().map(Into::into));
        self
    }

    pub fn variable(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// The options go after the words so far.
    pub fn reporting(mut self, reporting: Reporting) -> Self {
        self.reporting = Some((self.words.len(), reporting));
        self
    }

    /// Where its report is, if it is printed without any option.
    pub fn printed_report(&self) -> Option<&Reporting> {
        let (_, reporting) = self.reporting.as_ref()?;
        let is_printed = matches!(
            reporting.place,
            Some(ReportPlace::Output | ReportPlace::OutputAndErrors)
        );
        (is_printed && reporting.options.is_empty()).then_some(reporting)
    }

    pub fn in_folder(mut self, folder: &str) -> Self {
        self.folder = folder.into();
        self
    }

    pub fn after(mut self, first: Self) -> Self {
        self.first = first.words;
        self
    }

    pub fn apart_by(mut self, key: &str) -> Self {
        self.key = key.into();
        self
    }

    pub fn keep_going_with(mut self, option: &'static str) -> Self {
        self.keep_going = Some(option);
        self
    }

    /// Adds what to run, such as a file.
    pub fn on(self, target: impl Into<String>) -> Self {
        self.on_words([target])
    }

    /// Adds a target such as `--test api`.
    pub fn on_words(mut self, target: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.targets
            .insert(target.into_iter().map(Into::into).collect());
        self
    }

    /// Without patterns it stays unfiltered.
    pub fn matching(
        mut self,
        filter: FilterOption,
        patterns: impl IntoIterator<Item = String>,
    ) -> Self {
        self.patterns.extend(patterns);
        self.filter = (!self.patterns.is_empty()).then_some(filter);
        self
    }

    fn all_words(&self) -> Vec<String> {
        let mut rest = Vec::from_iter(self.targets.iter().flatten().cloned());
        let keep_going = self.keep_going.filter(|_| self.targets.len() > 1);
        rest.extend(keep_going.map(String::from));
        if let Some(filter) = self.filter {
            let list = self.patterns.iter().join(filter.separator);
            let words = filter
                .words
                .split(' ')
                .map(|word| word.replace("{}", &list));
            match filter.precedes_targets {
                true => rest = words.chain(rest).collect(),
                false => rest.extend(words),
            }
        }
        [self.words.clone(), rest].concat()
    }

    /// As it runs in its own folder.
    fn shell_line(&self, report: &str) -> String {
        if let Some(pieces) = &self.line {
            return pieces.join(report);
        }
        let variables = self
            .variables
            .iter()
            .map(|(name, value)| format!("{name}={}", quoted(value)));
        let first = self.first.iter().map(|word| quoted(word));
        let and = (!self.first.is_empty()).then(|| "&&".into());
        let words = self.all_words();
        let words = words.iter().map(|word| quoted(word));
        first.chain(and).chain(variables).chain(words).join(" ")
    }

    /// The command as it is started, so that it writes its report to `path` if it can be told to.
    /// `None` when it cannot be made to write one.
    pub fn invocation(&self, tests: Vec<TestRef>, path: &Path) -> Option<TestInvocation> {
        let (at, reporting) = self.reporting.clone()?;
        let report = path.to_string_lossy();
        let filled = |text: &str| text.replace(REPORT, &report);
        let mut started = self.clone();
        let options = reporting.options.iter().map(|option| filled(option));
        started.words.splice(at..at, options);
        let mut words = match self.line.is_some() || !self.first.is_empty() {
            true => vec![
                "sh".into(),
                "-c".into(),
                started.shell_line(&quoted(&report)),
            ],
            false => started.all_words(),
        };
        let variables = reporting.variables.iter();
        started
            .variables
            .extend(variables.map(|(name, value)| (name.to_string(), filled(value))));
        Some(TestInvocation {
            folder: started.folder,
            environment: started.variables,
            arguments: words.split_off(1),
            program: words.concat(),
            shown: self.to_string(),
            tests,
            report: reporting.place.unwrap_or(ReportPlace::Path(path.into())),
        })
    }
}

impl fmt::Display for TestCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.shell_line(r#""${TMPDIR:-/tmp}"/claimgate.report"#);
        match self.folder.as_str() {
            "" if self.first.is_empty() => f.write_str(&line),
            "" => write!(f, "({line})"),
            folder => write!(f, "(cd {} && {line})", path_argument(folder)),
        }
    }
}

/// A process to start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestInvocation {
    /// From the repository's root.
    pub folder: String,
    /// On top of what is inherited.
    pub environment: Vec<(String, String)>,
    /// A name to look for on `PATH`, or with a slash a path from `folder`.
    pub program: String,
    pub arguments: Vec<String>,
    /// As `plan` prints it.
    pub shown: String,
    pub tests: Vec<TestRef>,
    pub report: ReportPlace,
}

/// The fewest commands that do the work of these, each with the tags of those that it stands for.
pub fn joined<T>(mut commands: Vec<(TestCommand, T)>) -> Vec<(TestCommand, Vec<T>)> {
    struct Batch<T> {
        command: TestCommand,
        length: usize,
        tags: Vec<T>,
    }
    commands.sort_by(|one, other| one.0.cmp(&other.0));
    let mut by_shared: BTreeMap<TestCommand, Vec<Batch<T>>> = BTreeMap::new();
    for (mut shared, tag) in commands {
        let command = shared.clone();
        let targets = std::mem::take(&mut shared.targets);
        let patterns = std::mem::take(&mut shared.patterns);
        let words = targets.iter().flatten().chain(&patterns);
        let length = words.map(|word| word.len() + 1).sum();
        let batches = by_shared.entry(shared).or_default();
        match batches.last_mut() {
            // With nothing to select a runner runs everything, and that command sorts first.
            Some(last) if last.length == 0 => last.tags.push(tag),
            Some(last) if last.length + length <= LONGEST => {
                last.length += length;
                last.command.targets.extend(targets);
                last.command.patterns.extend(patterns);
                last.tags.push(tag);
            }
            _ => batches.push(Batch {
                command,
                length,
                tags: vec![tag],
            }),
        }
    }
    let batches = by_shared.into_values().flatten();
    batches.map(|batch| (batch.command, batch.tags)).collect()
}

/// The fewest lines of shell that run all of `commands`.
pub fn plan(commands: Vec<TestCommand>) -> Vec<String> {
    let joined = joined(commands.into_iter().map(|command| (command, ())).collect());
    joined
        .iter()
        .map(|(command, _)| command.to_string())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(target: &str) -> TestCommand {
        TestCommand::new("run").on(target)
    }

    #[test]
    fn a_word_stays_one_word_and_a_path_is_no_option() {
        let words = [
            "a b; c",
            "",
            "it's",
            "-x=1",
            "--only=a|b",
            "--a=-b=c",
            "A=b",
        ];
        let expected = [
            "'a b; c'",
            "''",
            r"'it'\''s'",
            "-x=1",
            "--only='a|b'",
            "--a='-b=c'",
            "'A=b'",
        ];
        assert_eq!(words.map(quoted), expected);
        assert_eq!(
            ["-rf", "@a", "a"].map(path_argument),
            ["./-rf", "./@a", "a"]
        );
    }

    #[test]
    fn commands_are_joined_where_only_their_targets_and_patterns_differ() {
        let apart = [run("c").in_folder("sub dir"), run("d").apart_by("other")];
        let commands = [run("b"), run("a"), run("a")].into_iter().chain(apart);
        assert_eq!(
            plan(commands.collect()),
            ["run a b", "run d", "(cd 'sub dir' && run c)"]
        );
        assert_eq!(plan(vec![run("a"), TestCommand::new("run")]), ["run"]);
        let lenient = |target| run(target).keep_going_with("--all");
        assert_eq!(plan(vec![lenient("a")]), ["run a"]);
        assert_eq!(plan(vec![lenient("a"), lenient("b")]), ["run a b --all"]);
        let only =
            |file, name: &str| run(file).matching(FilterOption::new("-t={}", "|"), [name.into()]);
        assert_eq!(
            plan(vec![only("b", "y"), only("a", "x"), run("c")]),
            ["run c", "run a b -t='x|y'"]
        );
    }

    #[test]
    fn a_line_stays_within_the_limit() {
        let long = |letter: &str| run(&letter.repeat(LONGEST / 3 - 1));
        let lines = plan(["a", "b", "c", "d"].map(long).into());
        assert_eq!(
            Vec::from_iter(lines.iter().map(|line| line.split(' ').count())),
            [4, 2]
        );
    }

    #[test]
    fn only_the_runners_options_get_the_reports_path() {
        let reporting = Reporting::to_path(&["--out={report}"]).with_variable("OUT", REPORT);
        let command = TestCommand::new("run")
            .reporting(reporting)
            .on("{report} $x");
        let started = command.invocation(Vec::new(), Path::new("/o u/1")).unwrap();
        assert_eq!(started.program, "run");
        assert_eq!(started.arguments, ["--out=/o u/1", "{report} $x"]);
        assert_eq!(started.environment, [("OUT".into(), "/o u/1".into())]);
        assert_eq!(started.shown, "run '{report} $x'");
        let built = command
            .after(TestCommand::new("make"))
            .invocation(Vec::new(), Path::new("/o u/1"));
        assert_eq!(
            built.unwrap().arguments,
            ["-c", "make && run --out='/o u/1' '{report} $x'"]
        );
        assert_eq!(run("a").invocation(Vec::new(), Path::new("/o")), None);
    }
}
