//! Guarded code: what decides, on the test's side, whether a case passes.

use sha2::{Digest as _, Sha256};

use super::Codebase;
use crate::evidence::{Fingerprint, GuardedCase, Piece, RepoPath};

impl Codebase<'_> {
    /// The tests of a file whose names `wanted` accepts, inherited tests and subtests included.
    /// A file with no outline, no tests or a syntax error gives [`Self::guarded_whole`] instead.
    pub fn guarded_cases(
        &self,
        file: &RepoPath,
        _wanted: &dyn Fn(&[String]) -> bool,
    ) -> Vec<GuardedCase> {
        vec![self.guarded_whole(file)]
    }

    /// The file as one case with no name. It also stands in for a case that the outline lacks.
    pub fn guarded_whole(&self, file: &RepoPath) -> GuardedCase {
        GuardedCase {
            name: Vec::new(),
            own: self.whole_piece(file),
            uses: Vec::new(),
        }
    }

    /// The runner's settings that load or replace code for a test file.
    pub fn guarded_settings(&self, file: &RepoPath) -> Vec<Piece> {
        let names = ["pytest.ini", ".rspec", "phpunit.xml"];
        let paths = file
            .folders()
            .flat_map(|folder| names.map(|name| RepoPath::joined(folder, name)));
        let present = paths
            .flatten()
            .filter(|path| self.snapshot.file(path.as_str()).is_some());
        present.map(|path| self.whole_piece(&path)).collect()
    }

    fn whole_piece(&self, file: &RepoPath) -> Piece {
        let blob = self
            .snapshot
            .get(file.as_str())
            .map(|(_, entry)| entry.blob.0);
        Piece {
            file: file.clone(),
            label: format!("file {}", file.name()),
            line: 1,
            syntax: Fingerprint::finish(Sha256::new_with_prefix(blob.unwrap_or_default())),
            text: self.text(file).into(),
        }
    }
}
