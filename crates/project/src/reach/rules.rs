//! What each thing in a reach leads to.

use claimgate_model::evidence::{Entry, RepoPath};
use rayon::prelude::*;

use super::{
    leads::{Lead, LeadFinder, is_code, is_compiled, is_prose, is_settings},
    nodes::{ReachCause, ReachNode, ReachStep, members_only, steps_to},
};
use crate::{
    ecosystems::{
        CodeLoading, Conventions, ECOSYSTEMS, Ecosystem, ecosystem_of, ecosystem_of_source, signs,
    },
    tree::{ProjectMap, SourceTree, is_named_as_a_test},
};

pub struct ReachRules<'a> {
    tree: &'a SourceTree<'a>,
    files: &'a [(RepoPath, Entry)],
    projects: &'a ProjectMap,
    leads: LeadFinder<'a>,
}

impl<'a> ReachRules<'a> {
    pub fn new(tree: &'a SourceTree<'a>, claims_file: Option<&'a RepoPath>) -> Self {
        Self {
            tree,
            files: tree.snapshot.files(),
            projects: tree.projects(),
            leads: LeadFinder::new(tree, claims_file),
        }
    }

    pub fn step(&self, node: &ReachNode) -> ReachStep {
        let mut step = match node {
            ReachNode::Test(test) => self.test(*test),
            ReachNode::Project(project) => self.project(*project),
            ReachNode::Around(project) => self.around(*project),
            ReachNode::Manifest(file) => self.manifest(*file),
            ReachNode::File(file) => self.file(*file, false),
            ReachNode::Folder(path) => self.folder(path, false),
            ReachNode::FolderWithTests(path) => self.folder(path, true),
            ReachNode::TestSide(file) => self.test_side(*file),
            ReachNode::Support(project, language) => self.support(*project, *language),
            ReachNode::Within(folder) => {
                let projects = self.projects.within(folder.as_str());
                steps_to(projects.map(ReachNode::Project))
            }
            ReachNode::Programs(name, top) => {
                let members = self.workspace_members(name, top).into_iter();
                steps_to(members.map(|(project, _)| ReachNode::Project(project)))
            }
            ReachNode::Manifests(name, top) => {
                let members = self.workspace_members(name, top).into_iter();
                let own = members.flat_map(|(project, conventions)| {
                    self.directly_in(project).filter(move |&file| {
                        let path = self.path(file);
                        conventions.is_manifest(path) || conventions.listings.contains(&path.name())
                    })
                });
                members_only(own)
            }
            ReachNode::Prose(extension) => members_only((0..self.files.len()).filter(|&file| {
                self.path(file).extension() == extension && is_prose(self.path(file))
            })),
        };
        step.members.retain(|&member| {
            let file = self.files.get(member).map(|(path, _)| path);
            file.is_none_or(|path| !self.leads.is_never_reached(path))
        });
        step
    }

    fn path(&self, file: usize) -> &'a RepoPath {
        &self.files[file].0
    }

    fn positions(&self, paths: &[RepoPath]) -> impl Iterator<Item = usize> {
        let paths = paths.iter().map(RepoPath::as_str);
        paths.filter_map(|path| self.tree.position(path))
    }

    fn directly_in(&self, project: usize) -> impl Iterator<Item = usize> {
        self.projects.all[project].top_files.iter().copied()
    }

    /// Such a file counts only where something leads to it.
    fn is_left_out(&self, file: usize) -> bool {
        let path = self.path(file);
        is_prose(path)
            || path.within(".github").is_some()
            || self.is_left_by_a_run(path)
            || self.is_only_a_test(path)
    }

    fn is_only_a_test(&self, file: &RepoPath) -> bool {
        let is_input = |own: &dyn Ecosystem| own.conventions().is_read_by_other_tests;
        self.tree.holds_only_tests(file) && !ecosystem_of_source(file).is_some_and(is_input)
    }

    /// A report of any name, or other output, that nobody has committed or ignored.
    fn is_left_by_a_run(&self, file: &RepoPath) -> bool {
        let reads = |_: &RepoPath, text: &str| claimgate_reports::read(text.as_bytes()).is_ok();
        let is_a_report = || self.tree.parsed(file, reads).is_ok_and(|it| *it);
        self.tree.snapshot.is_uncommitted(file.as_str())
            && (signs::is_named_as_output(file) || ecosystem_of(file).is_none() && is_a_report())
    }

    fn test(&self, test: usize) -> ReachStep {
        let (path, project) = (self.path(test), self.projects.of_file[test]);
        let mut step = ReachStep::default();
        step.because(ReachCause::Holds(test), ReachNode::Project(project));
        let outwards = self.projects.outwards(project);
        for inner in outwards.take_while(|&inner| self.names_no_subject(inner)) {
            let tested = ReachNode::Project(self.projects.all[inner].parent);
            step.because(ReachCause::Holds(test), tested);
        }
        let ecosystem = ecosystem_of_source(path);
        let built_with =
            ecosystem.map_or_else(Vec::new, |own| own.tests_built_with(self.tree, path));
        for file in self.positions(&built_with).chain([test]) {
            step.lead_to(ReachNode::File(file));
            step.lead_to(ReachNode::TestSide(file));
        }
        let conventions = ecosystem.map(|own| own.conventions());
        let is_own =
            |project: &usize| conventions.is_some_and(|own| self.projects.all[*project].is_of(own));
        if !is_own(&project) {
            // Nothing says what a shell script tests. It may be any program in its folder.
            let folder = self.projects.all[project].folder.clone();
            step.because(ReachCause::NoProject(test), ReachNode::Within(folder));
            if let Some(outer) = self.projects.outwards(project).find(is_own) {
                step.because(ReachCause::Holds(test), ReachNode::Project(outer));
            }
            self.programs_around(test, &mut step);
        }
        if conventions.is_none_or(|own| own.loading != CodeLoading::Imported) {
            let language = conventions.filter(|own| !own.manifests.is_empty());
            step.lead_to(ReachNode::Support(project, language.map(|own| own.name)));
        }
        if let Some((ecosystem, own)) = ecosystem.zip(conventions) {
            let hooks = ecosystem.global_hooks(self.tree, path);
            step.members.extend(self.positions(&hooks));
            // The nearest manifest may be no project's: a `go.mod`, or one among test data.
            let mut above = path.folders().map(|it| self.tree.manifests_at(it, own));
            let nearest = above.find(|found| !found.is_empty()).unwrap_or_default();
            step.lead_to_each(nearest.into_iter().map(ReachNode::Manifest));
            if let Some(top) = ecosystem.workspace(self.tree, path) {
                step.lead_to(ReachNode::Manifests(own.name, top));
            }
            // What is left out elsewhere is the very subject of a test that lies among it.
            if let Some((top @ ("docs" | "doc" | ".github"), _)) = path.as_str().split_once('/') {
                step.lead_to(ReachNode::Folder(RepoPath::new(top)));
            }
        }
        step
    }

    /// What `step_of` gives for each file of a project, with its folder and the project around it.
    fn own_files(&self, project: usize, step_of: impl Fn(usize) -> ReachStep + Sync) -> ReachStep {
        let own = &self.projects.all[project];
        let steps = own.files.par_iter().map(|&file| step_of(file));
        let mut step = steps.reduce(ReachStep::default, ReachStep::merged);
        step.members.push(self.files.len() + project);
        if project != ProjectMap::ROOT {
            step.lead_to(ReachNode::Around(own.parent));
        }
        step
    }

    fn project(&self, project: usize) -> ReachStep {
        let mut step = self.own_files(project, |file| match self.is_left_out(file) {
            true => ReachStep::default(),
            false => self.file(file, true),
        });
        step.lead_to_each(self.manifests_of(project).map(ReachNode::Manifest));
        for &inner in &self.projects.all[project].children {
            if self.is_for_tests(inner) || self.holds_its_parents_sources(inner) {
                step.because(ReachCause::Inside, ReachNode::Project(inner));
            }
        }
        step
    }

    fn manifest(&self, file: usize) -> ReachStep {
        let mut step = ReachStep::default();
        let Some((paths, own)) = self.declared_by(file).zip(ecosystem_of(self.path(file))) else {
            step.everything(ReachCause::Doubt(file));
            return step;
        };
        let cause = ReachCause::Declares(file);
        for path in paths {
            let manifests = self.tree.manifests_at(path.as_str(), own.conventions());
            step.lead_to_each(manifests.into_iter().map(ReachNode::Manifest));
            // As maturin's `manifest-path = "../Cargo.toml"`, which is built for this project.
            if ecosystem_of(&path).is_some_and(|it| it.conventions().is_manifest(&path))
                && !own.conventions().is_manifest(&path)
            {
                step.because(cause, ReachNode::Project(self.projects.holding(&path)));
            }
            self.follow(file, &Lead { path, cause }, true, &mut step);
        }
        step
    }

    /// `None` when a manifest's dependencies cannot be told.
    fn declared_by(&self, manifest: usize) -> Option<Vec<RepoPath>> {
        let path = self.path(manifest);
        ecosystem_of(path)?.dependencies(self.tree, path)
    }

    fn manifests_of(&self, project: usize) -> impl Iterator<Item = usize> {
        let own = &self.projects.all[project].ecosystems;
        self.directly_in(project).filter(|&file| {
            own.iter()
                .any(|own| own.conventions().is_manifest(self.path(file)))
        })
    }

    /// A sample application under `tests/`, or that folder itself when it has a `requirements.txt`.
    fn is_for_tests(&self, project: usize) -> bool {
        let own = &self.projects.all[project];
        let outer = self.projects.all[own.parent].folder.as_str();
        let below = own.folder.within(outer).unwrap_or("");
        let mut loadings = own.ecosystems.iter().map(|own| own.conventions().loading);
        signs::is_test_side_by_path(&RepoPath::new(&format!("{below}/x")))
            && loadings.any(|loading| loading != CodeLoading::Compiled)
    }

    /// Whether a project of tests leaves unsaid what it tests, which is then the one around it.
    fn names_no_subject(&self, project: usize) -> bool {
        let is_on_its_own = |manifest| {
            let (path, declared) = (self.path(manifest), self.declared_by(manifest));
            let is_inside =
                |it: &RepoPath| it.as_str() == path.folder() || it.within(path.folder()).is_some();
            declared.iter().flatten().all(is_inside)
                && ecosystem_of(path).is_none_or(|own| own.workspace(self.tree, path).is_none())
        };
        self.is_for_tests(project) && self.manifests_of(project).all(is_on_its_own)
    }

    /// As a Django app does that has a `package.json` for its styles.
    fn holds_its_parents_sources(&self, project: usize) -> bool {
        let inner = &self.projects.all[project];
        self.projects.all[inner.parent]
            .ecosystems
            .iter()
            .any(|own| {
                let (own, mut files) = (own.conventions(), inner.files.iter());
                !inner.is_of(own) && files.any(|&file| own.is_source(self.path(file)))
            })
    }

    fn around(&self, project: usize) -> ReachStep {
        let folder = self.projects.all[project].folder.as_str();
        let settings_of =
            |own: &&dyn Ecosystem| self.tree.runner_settings_in(*own, folder).to_vec();
        let settings = Vec::from_iter(ECOSYSTEMS.iter().flat_map(settings_of));
        let mut step = self.own_files(project, |file| {
            let (path, entry) = &self.files[file];
            if is_compiled(path) || self.is_left_out(file) {
                return ReachStep::default();
            }
            let is_support =
                || ecosystem_of_source(path).is_some() && self.tree.role(path).is_test_side();
            match entry.mode == Entry::LINK || settings.contains(path) || is_support() {
                true => steps_to([ReachNode::File(file)]),
                false => members_only([file]),
            }
        });
        for manifest in self.manifests_of(project) {
            if self.declared_by(manifest).is_none() {
                step.everything(ReachCause::Doubt(manifest));
            }
        }
        step
    }

    /// `with_project` says that the file's whole project is reached.
    fn file(&self, file: usize, with_project: bool) -> ReachStep {
        let (leads, mut step) = (self.leads.of(file), members_only([file]));
        if leads.is_in_doubt {
            step.everything(ReachCause::Doubt(file));
        }
        for lead in &leads.leads {
            self.follow(file, lead, with_project, &mut step);
        }
        for &other in &leads.by_name {
            step.because(ReachCause::Names(file), ReachNode::File(other));
        }
        step.lead_to_each(leads.prose.iter().cloned().map(ReachNode::Prose));
        step
    }

    fn follow(&self, from: usize, lead: &Lead, with_project: bool, step: &mut ReachStep) {
        let (Lead { path, cause }, home) = (lead, self.projects.of_file[from]);
        let is_around = |project| self.projects.outwards(home).any(|outer| outer == project);
        let mut lead_to = |node| step.because(*cause, node);
        // Settings list tests, documents and a workspace's members without using them.
        let is_a_use = match cause {
            ReachCause::Names(_) => !is_settings(&self.files[from]),
            other => matches!(other, ReachCause::Imports(_)),
        };
        if let Some(file) = self.tree.position(path.as_str()) {
            let project = self.projects.of_file[file];
            if !is_around(project) {
                lead_to(ReachNode::Project(project));
            }
            if self.is_left_out(file) {
                if is_a_use || is_code(&self.files[from]) && matches!(cause, ReachCause::Names(_)) {
                    lead_to(ReachNode::File(file));
                }
            } else if is_around(project)
                && is_code(&self.files[file])
                && !(with_project && project == home)
            {
                lead_to(self.code_around(file, || self.tree.role(path).is_test_side()));
            }
            return;
        }
        let own = self.projects.at(path.as_str());
        let project = own.unwrap_or_else(|| self.projects.holding(path));
        if own.is_some() && !matches!(cause, ReachCause::Names(_))
            || !self.tree.is_folder(path.as_str())
        {
            lead_to(ReachNode::Project(project));
        } else if is_a_use || with_project {
            if !is_around(project) {
                lead_to(ReachNode::Project(project));
            }
            lead_to(match is_a_use || project != home {
                true => ReachNode::Folder(path.clone()),
                false => ReachNode::Within(path.clone()),
            });
        }
    }

    /// Production code brings its project. Test support, settings and a script in another language
    /// use only what they name themselves.
    fn code_around(&self, file: usize, is_test_side: impl Fn() -> bool) -> ReachNode {
        let project = self.projects.of_file[file];
        let own = &self.projects.all[project];
        let is_its_language = ecosystem_of_source(self.path(file))
            .is_some_and(|language| own.ecosystems.is_empty() || own.is_of(language.conventions()));
        match is_its_language && !is_settings(&self.files[file]) && !is_test_side() {
            true => ReachNode::Project(project),
            false => ReachNode::File(file),
        }
    }

    fn folder(&self, folder: &RepoPath, with_tests: bool) -> ReachStep {
        let mut step = steps_to([ReachNode::Within(folder.clone())]);
        let outer = self.projects.holding(folder);
        for file in self.tree.positions_under(folder.as_str()) {
            let path = self.path(file);
            if !with_tests && self.is_only_a_test(path) {
                continue;
            }
            step.members.push(file);
            let is_code = is_code(&self.files[file]);
            if is_code && self.is_left_out(file) {
                step.lead_to(ReachNode::File(file));
            } else if is_code && self.projects.of_file[file] == outer {
                step.lead_to(self.code_around(file, || signs::is_test_side_by_path(path)));
            }
        }
        step
    }

    fn test_side(&self, file: usize) -> ReachStep {
        let mut step = ReachStep::default();
        let text = self.tree.text(self.path(file)).unwrap_or_default();
        if signs::drives_a_browser(&text) {
            step.everything(ReachCause::Browser(file));
        }
        if signs::starts_a_program(&text) {
            self.programs_around(file, &mut step);
        }
        let leads = self.leads.of(file);
        let ecosystem = ecosystem_of(self.path(file));
        for Lead { path, cause } in &leads.leads {
            let loaded = match (cause, ecosystem) {
                (ReachCause::Imports(_), Some(own)) => own.loaded_files(self.tree, path.clone()),
                _ if self.tree.is_folder(path.as_str()) => {
                    step.because(*cause, ReachNode::FolderWithTests(path.clone()));
                    continue;
                }
                _ => vec![path.clone()],
            };
            let support = self.positions(&loaded).filter(|&other| {
                is_code(&self.files[other]) && self.tree.role(self.path(other)).is_test_side()
            });
            step.lead_to_each(support.map(ReachNode::TestSide));
        }
        let named = leads.by_name.iter().copied();
        let tests = named.filter(|&other| is_named_as_a_test(self.path(other)));
        step.lead_to_each(tests.map(ReachNode::TestSide));
        step
    }

    /// A project's own support, that beside the manifests above it, and that of the projects of
    /// test support which it depends on.
    fn support(&self, project: usize, language: Option<&'static str>) -> ReachStep {
        let own = self.projects.all[project].files.iter().copied();
        let outer = self.projects.outwards(project).skip(1);
        let above = outer.flat_map(|outer| self.directly_in(outer));
        let is_a_kit = |project: usize| {
            let name = self.projects.all[project].folder.name();
            name.to_lowercase().contains("test")
        };
        let is_loaded = |&file: &usize| {
            let (path, is_own) = (self.path(file), self.projects.of_file[file] == project);
            let Some(conventions) = ecosystem_of_source(path).map(|own| own.conventions()) else {
                return false;
            };
            language.is_none_or(|name| name == conventions.name)
                && (is_own || conventions.loading != CodeLoading::Compiled)
                && (is_own && is_a_kit(project) || signs::is_test_side_by_path(path))
                && !signs::is_test_data(path.as_str())
                && !self.is_left_out(file)
        };
        let mut step = steps_to(own.chain(above).filter(is_loaded).map(ReachNode::TestSide));
        let manifests = self.manifests_of(project);
        let declared = manifests
            .filter_map(|file| self.declared_by(file))
            .flatten();
        let used = declared.filter_map(|path| self.projects.at(path.as_str()));
        let kits = used.filter(|&other| is_a_kit(other));
        step.lead_to_each(kits.map(|kit| ReachNode::Support(kit, language)));
        step
    }

    fn programs_around(&self, file: usize, step: &mut ReachStep) {
        for ecosystem in ECOSYSTEMS {
            let conventions = ecosystem.conventions();
            if conventions.loading == CodeLoading::Compiled
                && let Some(top) = ecosystem.workspace(self.tree, self.path(file))
            {
                let programs = ReachNode::Programs(conventions.name, top);
                step.because(ReachCause::Program(file), programs);
            }
        }
    }

    fn workspace_members(&self, name: &str, top: &RepoPath) -> Vec<(usize, &'static Conventions)> {
        let member = |project: usize| {
            let own = &self.projects.all[project];
            let mut ecosystems = own.ecosystems.iter();
            let ecosystem = *ecosystems.find(|own| own.conventions().name == name)?;
            let inside = RepoPath::joined(own.folder.as_str(), "_")?;
            (ecosystem.workspace(self.tree, &inside)? == *top)
                .then(|| (project, ecosystem.conventions()))
        };
        let below = self.projects.within(top.as_str());
        below.filter_map(member).collect()
    }
}
