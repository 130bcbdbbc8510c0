//! Starts one test command, and sees to it that it ends.

use std::{
    env,
    fs::{self, File},
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result, ensure};
use claimgate_model::evidence::command::{ReportPlace, TestInvocation};
use process_wrap::std::{ChildWrapper, CommandWrap};

use super::RunWatcher;
use crate::gate::report_files;

pub const INSTALL_IT: &str = "install what the project's own files say that it uses, or give another \
                              command under `runners.commands` in the claims file";
/// How much of a command's output is shown.
const TAIL_BYTES: u64 = 6000;
#[cfg(unix)]
const GRACE: Duration = Duration::from_secs(2);
/// File times can lag this far behind the clock.
const TICK: Duration = Duration::from_millis(20);

pub struct EndedCommand {
    pub invocation: TestInvocation,
    /// `None` when its time ran out.
    pub status: Option<ExitStatus>,
    /// What may be its reports.
    pub reports: Vec<PathBuf>,
    /// The end of what it wrote.
    pub output: String,
}

pub fn ensure_not_interrupted(watcher: &dyn RunWatcher) -> Result<()> {
    ensure!(!watcher.is_interrupted(), "the run was interrupted");
    Ok(())
}

/// `logs` is an empty folder of its own.
pub fn run(
    invocation: TestInvocation,
    root: &Path,
    logs: &Path,
    limit: Option<Duration>,
    watcher: &dyn RunWatcher,
) -> Result<EndedCommand> {
    ensure_not_interrupted(watcher)?;
    // Files, since a child that outlives its parent would keep a pipe open.
    let (log, printed) = (logs.join("log"), logs.join("printed"));
    let errors = File::create(&log)?;
    let output = match invocation.report {
        ReportPlace::Output => File::create(&printed)?,
        _ => errors.try_clone()?,
    };
    let (started, shown) = (SystemTime::now() - TICK, &invocation.shown);
    let child = spawn(&invocation, root, &output, &errors)
        .with_context(|| format!("`{shown}` cannot be started; {INSTALL_IT}"))?;
    let status = wait(child, limit, watcher)?;
    let reports = match &invocation.report {
        ReportPlace::Output => vec![printed.clone()],
        ReportPlace::OutputAndErrors => vec![log.clone()],
        ReportPlace::Path(path) if path.is_dir() => report_files::search(path, "**")?,
        ReportPlace::Path(path) => Vec::from_iter(path.exists().then(|| path.clone())),
        ReportPlace::InCheckout(glob) => {
            take_new(report_files::search(root, glob)?, started, logs)?
        }
    };
    // A report in JSON is no reading for people, and the finding quotes its failure.
    let readable = tail(&printed)
        .ok()
        .filter(|it| !it.trim_end().ends_with('}'));
    let output = readable.unwrap_or_default() + &tail(&log)?;
    Ok(EndedCommand {
        invocation,
        status,
        reports,
        output,
    })
}

impl EndedCommand {
    pub fn has_succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// A shell says so by its exit code, and `python -m` in one line.
    pub fn was_not_installed(&self) -> bool {
        let mut pairs = self.invocation.arguments.windows(2);
        let module = pairs.find(|pair| pair[0] == "-m").map(|pair| &pair[1]);
        let said = self.output.trim_end();
        let is_missing = |name| said.ends_with(&format!(": No module named {name}"));
        matches!(self.status.and_then(|it| it.code()), Some(126 | 127))
            || module.is_some_and(is_missing)
    }
}

fn spawn(
    invocation: &TestInvocation,
    root: &Path,
    output: &File,
    errors: &File,
) -> io::Result<Box<dyn ChildWrapper>> {
    let (folder, program) = (root.join(&invocation.folder), &invocation.program);
    let path = path_with_virtual_environment(&folder, root);
    let start = |program: PathBuf| {
        let mut command = std::process::Command::new(program);
        command.args(&invocation.arguments).current_dir(&folder);
        command.envs(path.iter().map(|path| ("PATH", path)));
        command.envs(invocation.environment.iter().cloned());
        command
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?);
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        command.spawn()
    };
    if program.contains('/') {
        return start(folder.join(program));
    }
    start(program.into()).or_else(|error| match program.as_str() {
        _ if error.kind() != io::ErrorKind::NotFound => Err(error),
        "python" => start("python3".into()),
        _ if cfg!(windows) => start(format!("{program}.cmd").into()),
        _ => Err(error),
    })
}

/// `PATH` with the project's `.venv` first, unless the user has activated one.
fn path_with_virtual_environment(folder: &Path, root: &Path) -> Option<std::ffi::OsString> {
    let programs = if cfg!(windows) {
        ".venv/Scripts"
    } else {
        ".venv/bin"
    };
    let inside = folder.ancestors().take_while(|it| it.starts_with(root));
    let found = inside.map(|it| it.join(programs)).find(|it| it.is_dir());
    let found = found.filter(|_| env::var_os("VIRTUAL_ENV").is_none())?;
    let path = env::var_os("PATH")?;
    env::join_paths([found].into_iter().chain(env::split_paths(&path))).ok()
}

fn wait(
    mut child: Box<dyn ChildWrapper>,
    limit: Option<Duration>,
    watcher: &dyn RunWatcher,
) -> Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        if watcher.is_interrupted() || limit.is_some_and(|limit| start.elapsed() > limit) {
            stop(&mut *child);
            return ensure_not_interrupted(watcher).map(|()| None);
        }
        std::thread::sleep((start.elapsed() / 100).clamp(Duration::from_millis(1), TICK));
    }
}

/// Ends the command and its children. They get a moment to take down what they have set up.
fn stop(child: &mut dyn ChildWrapper) {
    #[cfg(unix)]
    {
        const SIGTERM: i32 = 15;
        let asked = Instant::now();
        let is_asked = child.signal(SIGTERM).is_ok();
        while is_asked && asked.elapsed() < GRACE && matches!(child.try_wait(), Ok(None)) {
            std::thread::sleep(TICK);
        }
    }
    // It may have ended already.
    let _ = child.kill();
}

/// Moves the reports that were written since `started` out of the checkout. Left there, those of a
/// trial would later be read as failures.
fn take_new(found: Vec<PathBuf>, started: SystemTime, into: &Path) -> Result<Vec<PathBuf>> {
    let mut taken = Vec::new();
    for file in found {
        if file.metadata()?.modified()? >= started {
            let copy = into.join(format!("{}.report", taken.len()));
            fs::copy(&file, &copy)?;
            fs::remove_file(file)?;
            taken.push(copy);
        }
    }
    Ok(taken)
}

fn tail(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    let start = file.metadata()?.len().saturating_sub(TAIL_BYTES);
    file.seek(io::SeekFrom::Start(start))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
