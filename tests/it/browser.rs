//! The HTML page in a real browser. `.ci/run` installs one and runs these.

use std::process::Command;

use crate::support::*;

/// Runs `script` after the page's own, and returns what it puts in the title.
fn in_browser(repo: &Repo, script: &str) -> String {
    let page = repo
        .run(&["show", "--format", "html"])
        .exits(0)
        .out
        .replace("</body>", &format!("<script>{script}</script></body>"));
    let page = repo.outside("page.html", page);
    let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --dump-dom";
    let output = ["google-chrome", "chromium"]
        .into_iter()
        .find_map(|browser| {
            let mut command = Command::new(browser);
            command
                .args(flags.split(' '))
                .args(is_root.then_some("--no-sandbox"))
                .arg(format!("--user-data-dir={page}.profile"));
            command.arg(format!("file://{page}")).output().ok()
        });
    let dom = String::from_utf8(output.unwrap().stdout).unwrap();
    dom.split_once("<title>")
        .unwrap()
        .1
        .split_once("</title>")
        .unwrap()
        .0
        .into()
}

#[test]
#[ignore = "needs Chromium"]
fn the_filters_hide_claims_and_markup_stays_text() {
    let repo = Repo::shop();
    let markup = "</h3><img src=x onerror=window.ran=1><script>window.ran=1</script>";
    repo.commit(&[(
        CLAIMS,
        &shop_claims("", "").replace("A payment is made once", markup),
    )]);
    repo.record(&red());
    let script = r#"
        const shown = (id, property, value) => {
            const control = document.getElementById(id);
            control.form.reset();
            control[property] = value;
            control.dispatchEvent(new Event("input", { bubbles: true }));
            return [...document.querySelectorAll("article")].filter((claim) => claim.checkVisibility()).map((claim) => claim.dataset.state).join("+");
        };
        document.title = [
            shown("search", "value", ""), shown("search", "value", "ORDER ships"), shown("state", "value", "proven"), shown("findings", "checked", true),
            document.images.length, window.ran ?? "inert", document.querySelector("h3").textContent.length,
        ].join(" ");
    "#;
    assert_eq!(
        in_browser(&repo, script),
        format!(
            "failing+proven proven proven failing 0 inert {}",
            markup.len()
        )
    );
}
