//! Checkouts and runners as workflows really have them.

use crate::support::*;

const EDIT: &[(&str, &str)] = &[("README.md", "edited\n")];

/// The shop's claims, with one more guarantee.
fn with_a_newer_claim(claims: &str) -> String {
    format!("{claims}  - {{id: newer, claim: It is new, status: guaranteed, test: {SHIP}}}\n")
}

#[test]
fn a_checkout_of_the_head_is_compared_with_where_it_branched() {
    let repo = Repo::shop();
    let branched = repo.head();
    let base = repo.commit(&[(CLAIMS, &with_a_newer_claim(&shop_claims("", "")))]);
    repo.git(&["checkout", "-qb", "topic", &branched]);
    let head = repo.commit(EDIT);
    let hub = Hub::new(&repo.path);
    let pull = json!({"number": 7, "head": {"sha": head}, "base": {"sha": base}});
    hub.state().pull = pull.clone();
    let job = Job::new(
        &hub,
        &repo,
        "pull_request",
        "refs/pull/7/merge",
        json!({"pull_request": pull}),
    );
    job.act(&green(), &[]).exits(0);
    let report = job.checkout.read("claimgate-report/report.json");
    assert!(
        report.contains(&branched) && !report.contains("newer"),
        "{report}"
    );
}

#[test]
fn the_base_option_means_where_the_two_branched() {
    let repo = Repo::shop();
    let branched = repo.head();
    repo.commit(&[(CLAIMS, &with_a_newer_claim(&shop_claims("", "")))]);
    repo.git(&["checkout", "-qb", "topic", &branched]);
    repo.commit(EDIT);
    let comparison = repo.check(&["--base", "main"]).json()["comparison"].to_string();
    assert!(
        comparison.contains(&branched) && !comparison.contains("newer"),
        "{comparison}"
    );
}

/// Replaces the job's checkout with one that has only these folders, and only their blobs.
fn make_sparse(job: &mut Job, repo: &Repo, folders: &[&str]) {
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    let (sparse, from) = (Repo::empty(), format!("file://{}", repo.path.display()));
    sparse.git(&[
        "clone",
        "-q",
        "--depth=1",
        "--filter=blob:none",
        "--no-checkout",
        &from,
        ".",
    ]);
    sparse.git(&[&["sparse-checkout", "set"], folders].concat());
    sparse.git(&["checkout", "-q", "main"]);
    job.variables
        .insert("GITHUB_WORKSPACE", sparse.path.to_str().unwrap().into());
    // The job's event and output files lie beside its first checkout.
    job.replaced = Some(std::mem::replace(&mut job.checkout, sparse));
}

#[test]
fn a_sparse_checkout_without_blobs_fetches_only_what_it_needs() {
    let repo = Repo::recorded_shop();
    let hub = Hub::new(&repo.path);
    let blobs = || {
        hub.state()
            .requests
            .iter()
            .filter(|it| it.route.starts_with("git/blobs"))
            .count()
    };
    let mut job = Job::push(&hub, &repo);
    make_sparse(&mut job, &repo, &["shop"]);
    job.checkout.check(&[]).refuses("git cat-file");
    job.act("", &[]).exits(0);
    assert_eq!((job.outputs()["proven"].as_str(), blobs()), ("2", 2));
    job.act(&red(), &[("write-back", "none")]).exits(1);
    assert_eq!(outcomes(&job.checkout.read(LEDGER)), ["fail", "pass"]);
}

#[test]
fn a_clone_that_an_older_git_marked_as_partial_opens() {
    let repo = Repo::recorded_shop();
    repo.git(&["config", "core.repositoryformatversion", "1"]);
    repo.git(&["config", "extensions.partialclone", "origin"]);
    repo.check(&[]).exits(0);
}

#[test]
fn paths_of_a_self_hosted_runner_are_found_in_the_container() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    let mut job = Job::pull_request(&hub, &repo, EDIT);
    job.checkout.write("pay.xml", junit(&[pay("")]));
    let in_temp = job.checkout.outside("ship.xml", junit(&[ship("")]));
    job.variables
        .insert("RUNNER_WORKSPACE", "/srv/runner/_work/shop".into());
    job.variables
        .insert("RUNNER_TEMP", in_temp.replace("/ship.xml", ""));
    let reports = "/srv/runner/_work/shop/shop/p*.xml\nlinux=/srv/runner/_work/_temp/ship.xml";
    job.act("", &[("reports", reports)]).exits(0);
    assert_eq!(job.outputs()["proven"], "2");
    job.act("", &[("reports", "/srv/elsewhere/junit.xml")])
        .refuses("runs in a container");
}

#[test]
fn another_ledger_branch_is_written_and_read() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    let named = ("ledger-branch", "evidence/main");
    Job::push(&hub, &repo)
        .act(&red(), &[("write-back", "branch"), named])
        .exits(1);
    assert_eq!(
        Vec::from_iter(hub.state().ledgers.keys()),
        ["evidence/main"]
    );
    let reader = Job::pull_request(&hub, &repo, EDIT);
    reader.act("", &[named]).exits(1);
    assert_eq!(reader.outputs()["failing"], "1");

    let option = ["--ledger-branch", "evidence/main"];
    let missing = "no branch origin/evidence/main";
    repo.check(&option).says(missing);
    let page = repo.run(&[&["show", "--format", "html"], &option[..]].concat());
    assert_eq!(page.err.matches(missing).count(), 1);
    let stored = repo.commit(&[(LEDGER, &hub.state().ledgers["evidence/main"])]);
    repo.git(&["update-ref", "refs/remotes/origin/evidence/main", &stored]);
    repo.git(&["reset", "-q", "--hard", "HEAD^"]);
    assert_eq!(repo.check(&option).states(), ["failing", "proven"]);
    assert_eq!(repo.check(&[]).states(), ["not_run", "not_run"]);
    repo.check(&["--ledger-branch", "a..b"])
        .refuses("name of a branch");
}

#[test]
fn a_branch_in_the_way_of_the_ledger_branch_is_named() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    hub.state()
        .ledgers
        .insert("claimgate".into(), String::new());
    let ran = Job::push(&hub, &repo).act(&green(), &[("write-back", "branch")]);
    ran.says("`ledger-branch`")
        .refuses("the branch `claimgate` is in the way");
    assert_eq!(hub.writes(), 3);
}

#[test]
fn refusals_while_the_branch_moves_are_races_and_not_protection() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    hub.state().lost_races = 4;
    Job::push(&hub, &repo).act(&green(), &[]).exits(0);
    assert_eq!(
        Vec::from_iter(hub.state().ledgers.keys()),
        ["claimgate/ledger"]
    );
}

#[test]
fn a_ledger_commit_skips_no_workflow_and_a_flaky_test_starts_no_loop() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    let mut commits = Vec::new();
    for report in [green(), red(), green()] {
        Job::push(&hub, &repo).act(&report, &[("write-back", "commit")]);
        let state = hub.state();
        let subject = state
            .requests
            .iter()
            .rev()
            .find_map(|it| it.body["message"].as_str());
        assert_eq!(subject, Some("Record test evidence"));
        repo.write(LEDGER, &state.ledgers["main"]);
        repo.git(&["add", "-A"]);
        repo.git(&[
            "commit",
            "-q",
            "--allow-empty",
            "-m",
            "Record test evidence",
        ]);
        commits.push(state.commits);
    }
    assert_eq!(commits, [1, 2, 2]);
}
