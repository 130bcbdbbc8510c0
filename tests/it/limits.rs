//! Oversized input is refused in words that name the limit, within a gibibyte of address space.

use crate::support::*;

fn check_capped(repo: &Repo, arguments: &[&str]) -> Ran {
    let script = "ulimit -v 1048576; exec \"$0\" check \"$@\"";
    let mut command = isolated("sh", &repo.path);
    // Each thread takes address space, and machines differ in how many they would start.
    command
        .env("RAYON_NUM_THREADS", "2")
        .args(["-c", script, BINARY])
        .args(arguments);
    command.output().unwrap().into()
}

#[test]
fn a_file_is_measured_before_it_is_read() {
    let repo = Repo::shop();
    let report = repo.outside("junit.xml", green());
    let huge = repo.outside("junit.xml.stamp.json", "{");
    let file = std::fs::File::options().write(true).open(&huge).unwrap();
    file.set_len(2 << 30).unwrap();
    for option in ["--ledger", "--claims", "--cards", "--runs"] {
        check_capped(&repo, &[option, &huge]).refuses("limit of 100 MiB");
    }
    check_capped(&repo, &[&report]).refuses("limit of 100 MiB");
}

#[test]
fn a_long_array_is_counted_before_it_is_parsed() {
    let repo = Repo::shop();
    let rows = "0,".repeat(5_000_000);
    let long = repo.outside(
        "long.json",
        format!(r#"{{"version": 1, "executions": [{rows}0]}}"#),
    );
    for option in ["--ledger", "--cards", "--runs"] {
        check_capped(&repo, &[option, &long]).refuses("JSON values");
    }
}

#[test]
fn a_huge_glob_is_refused_wherever_it_is_typed() {
    let repo = Repo::shop();
    let glob = "*a".repeat(50_000);
    for arguments in [&["--only", &glob][..], &["--exclude", &glob]] {
        check_capped(&repo, arguments).refuses("limit of 16384");
    }
    repo.write(
        CLAIMS,
        shop_claims(&format!("inputs: ['{glob}{glob}']"), ""),
    );
    check_capped(&repo, &[])
        .says("CLAIMS.yaml:2:")
        .refuses("limit of 16384");
}

#[test]
fn thousands_of_shared_inputs_on_thousands_of_claims_are_refused() {
    let repo = Repo::shop();
    let inputs = Vec::from_iter((0..5000).map(|number| format!("lock/{number}")));
    let mut claims = shop_claims(&format!("inputs: {}", json!(inputs)), "");
    claims.extend((0..5000).map(|id| format!("  - {{id: c{id}, claim: x, status: planned}}\n")));
    repo.write(CLAIMS, claims);
    check_capped(&repo, &[]).refuses("limit of 500000");
}
