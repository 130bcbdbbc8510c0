//! The signs of tests and their support that all ecosystems share.

use claimgate_model::evidence::{RepoPath, text::pattern};

use crate::guard::ends_with_segments;

/// Tests, their helpers and their data, as far as a path tells.
pub fn is_test_side_by_path(file: &RepoPath) -> bool {
    let folder = pattern!(
        r"(?x) ^testing/ | features/environment\.py$ | (^|/) (
            (?i-u: (unit|integration|e2e)?[-_]?tests? | specs? | ([a-z0-9._-]+[-_.])?test[-_]?(utils?|helpers?|support|lib|setup|common|kit) )
            | __tests?__ | __mocks__ | mocks | e2e | cypress | step_definitions | features/(steps|support)
            | [A-Za-z]+Tests? | testFixtures | [^/]+[._-][A-Za-z]*[Tt]ests | [^/]+\.(Test|Specs)
        )/"
    );
    let name = pattern!(
        r"(?x) ^( conftest\.py | sitecustomize\.py | tests?\.[a-z]+ | setup[-_.]?[Tt]ests?\..* | \.(mocha|babel)rc\..*
            | test[-_.A-Z].* | test(utils?|helpers?)\..* | (jest|vitest|vite|playwright|cypress|ava|karma|wdio)[.-].*
            | babel\.config\..* )$
        | [._-](tests?|spec|cy|unittest|test[-_]?(utils?|helpers?))\.[a-z]+$ | Tests?\.(cs|java|kt|php)$
        | \.(bats|feature|golden|snap)$"
    );
    let path = file.as_str();
    (folder.is_match(path) || name.is_match(file.name()) || is_test_data(path))
        && !pattern!("(^|/)(src/main|node_modules|vendor)/").is_match(path)
}

/// By custom, Ruby's and Elixir's helper files load all sources in these, whatever their names.
pub const SUPPORT_FOLDERS: [&str; 4] = [
    "spec/support",
    "spec/factories",
    "test/support",
    "test/factories",
];

pub fn is_loaded_by_custom(file: &RepoPath) -> bool {
    let is_one = |above| {
        SUPPORT_FOLDERS
            .iter()
            .any(|it| ends_with_segments(above, it))
    };
    matches!(file.extension(), "rb" | "ex" | "exs") && file.folders().any(is_one)
}

/// As in `pay.test.js`. Any other file of a test folder may be a helper.
pub fn has_a_test_suffix(file: &RepoPath) -> bool {
    pattern!("[._-](test|spec|cy)$").is_match(file.stem())
}

/// Wider than any rule for a test's name, for a search that must miss no test.
pub fn hints_at_tests(file: &RepoPath) -> bool {
    let words = pattern!(r"(?i-u:test|spec|e2e|\.cy\.|\.bats|feature)|IT\.[a-z]+$");
    words.is_match(file.as_str()) && !is_installed(file)
}

/// Whether a path is in a folder of golden files, snapshots or other test data.
pub fn is_test_data(path: &str) -> bool {
    let folders = pattern!(
        r"(?x) (^|/) (
            (?i-u: test[-_]?data ) | _*fixtures_* | goldens? | _*snapshots_* | [^/]+-snapshots
            | (?i-u: tests? | specs? | __tests__ ) /(.*/)? (data|resources|files|assets|expected|cassettes|baselines?)
        )/"
    );
    folders.is_match(path)
}

/// A name that a test's helper has as often as production code does.
pub fn may_name_a_helper(file: &RepoPath) -> bool {
    pattern!(
        "(?i-u)^_*(init__|base|common|shared|setup)$|helper|util|support|fixture|factor|mock|fake|stub|assert|matcher"
    )
    .is_match(file.stem())
}

/// A file that stands for its folder, and often only passes on what the others there define.
pub fn is_a_package_index(file: &RepoPath) -> bool {
    matches!(file.stem(), "index" | "__init__")
}

/// A name that the code under test has, also when it is the only source among its tests.
pub fn names_an_entry_point(file: &RepoPath) -> bool {
    let folder = file.folder().rsplit('/').next();
    matches!(file.stem(), "index" | "main" | "app" | "core")
        || matches!(folder, Some("src" | "lib"))
}

/// Installed packages are no projects of the repository.
pub fn is_installed(file: &RepoPath) -> bool {
    let mut folders = file.folder().split('/');
    folders.any(|folder| matches!(folder, "node_modules" | "site-packages"))
}

/// Code in a language that has no ecosystem here.
pub fn is_other_code(file: &RepoPath) -> bool {
    const EXTENSIONS: &str = "swift m mm lua r R jl hs ml zig nim erl clj ps1 tcl pyx ipynb";
    EXTENSIONS.split(' ').any(|known| known == file.extension())
}

/// Files that may name paths for a tool to load.
pub fn is_settings(file: &RepoPath) -> bool {
    pattern!(
        r"(?x) \.( jsonc? | json5 | ya?ml | toml | ini | cfg | conf | config | xml | properties | env | mk | cmake
            | bzl | bazel | nix | tf | proto | graphql | html | css | scss | sass | less | opts | in )$
        | ^( \.env.* | \.[a-z]+rc | \.rspec | (GNUm|[Mm])akefile | [Jj]ustfile | Dockerfile.* | Rakefile | BUILD
            | CMakeLists\.txt | meson\.build )$"
    )
    .is_match(file.name())
}

/// A tool's settings that are written as a program, such as `eslint.config.js`.
pub fn is_settings_code(file: &RepoPath) -> bool {
    file.name().starts_with('.') || file.name().contains(".conf")
}

/// Logs, coverage and caches, as a run of tests leaves them behind.
pub fn is_named_as_output(file: &RepoPath) -> bool {
    pattern!(
        r"(?x) (^|/) ( __pycache__ | \.pytest_cache | htmlcov | coverage/lcov-report | \.nyc_output | test-results | TestResults
                | playwright-report ) /
        | (^|/) ( \.coverage[^/]* | lcov\.info | (coverage|cover|cobertura|clover|junit)[^/]*\.(xml|json|out|txt) ) $
        | \.( log | lcov | profraw ) $"
    )
    .is_match(file.as_str())
}

/// A browser can load any file that some server of the repository hands out.
pub fn drives_a_browser(text: &str) -> bool {
    pattern!(
        r#"(?x-u) [Pp]laywright | [Pp]uppeteer | pyppeteer | [Ss]eleni(um|de) | [Ww]eb[Dd]river | @wdio/ | [Cc]ypress
        | [Cc]apybara | chromedp | go-rod | fantoccini | thirtyfour | headless_chrome | chromiumoxide | nightwatch
        | testcafe | codecept | splinter | Wallaby | Dusk | Panther | SystemTestCase | type:\x20:(system|feature)
        | [Pp]age\.[Gg]oto | \bcy\.[a-z]+\( | browser\.(url|get|visit)\( | amOnPage | Library\x20+Browser"#
    )
    .is_match(text)
}

pub fn starts_a_program(text: &str) -> bool {
    pattern!(
        r#"(?x-u) os/exec | StartProcess | testscript | gexec | gotest\.tools/(v3/)?icmd | Command:: | cargo_bin | CARGO_BIN_EXE
        | assert_cmd | trycmd | snapbox | trybuild | escargot | xshell | duct:: | subprocess | child_process | execa
        | os\.(system|popen) | pexpect | ProcessBuilder | Process\.Start | Open3 | (Bun|Deno)\.(spawn|Command)"#
    )
    .is_match(text)
}
