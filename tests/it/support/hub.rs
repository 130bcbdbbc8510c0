//! A stand-in for GitHub's REST API on a loopback port. It keeps the limits and the refusals
//! that GitHub documents, for the routes that the Action uses.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex, MutexGuard},
    thread,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{LEDGER, isolated};

pub const TOKEN: &str = "token-for-tests";

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// Decoded, without the repository's prefix and the query.
    pub route: String,
    pub query: BTreeMap<String, String>,
    pub body: Value,
    pub has_token: bool,
}

pub enum Fault {
    /// A status, a message and further header lines, without carrying the request out.
    Refuse(u16, &'static str, &'static str),
    /// Carries the request out, and answers 502.
    LoseReply,
    Hang,
}

type Faults = Box<dyn FnMut(&Request) -> Option<Fault> + Send>;
type Reply = (u16, String, Vec<u8>);

#[derive(Default)]
pub struct State {
    /// Commits are read from here.
    repository: PathBuf,
    origin: String,
    pub requests: Vec<Request>,
    pub faults: Option<Faults>,
    /// The ledger on each branch that has one.
    pub ledgers: BTreeMap<String, String>,
    pub commits: usize,
    /// The number of the last commit to each branch.
    pub tips: BTreeMap<String, usize>,
    trees: Vec<String>,
    /// What a write to main is refused with.
    pub protection: Option<&'static str>,
    /// How many more writes find that another commit has just moved the branch.
    pub lost_races: usize,
    pub read_only: bool,
    pub author: &'static str,
    pub pull: Value,
    pub comments: Vec<Value>,
    /// Oldest first.
    pub reviews: Vec<Value>,
    /// Everybody else may only read.
    pub permissions: BTreeMap<&'static str, &'static str>,
    pub checks: Vec<Value>,
    pub artifact: Option<Vec<u8>>,
}

pub struct Hub {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Hub {
    pub fn new(repository: &Path) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let url = format!("{origin}/api/v3");
        let mut state = State {
            repository: repository.into(),
            origin,
            author: "github-actions[bot]",
            permissions: [("maintainer", "write"), ("boss", "admin")].into(),
            ..State::default()
        };
        state.ledgers.extend(
            std::fs::read_to_string(repository.join(LEDGER)).map(|ledger| ("main".into(), ledger)),
        );
        let state = Arc::new(Mutex::new(state));
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&shared);
                thread::spawn(move || serve(stream, &state));
            }
        });
        Self { url, state }
    }

    /// The API's address for commands that should not call it at all.
    pub fn idle() -> &'static str {
        static IDLE: LazyLock<Hub> = LazyLock::new(|| Hub::new(Path::new("")));
        &IDLE.url
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Spoils the first request with this method whose route holds `part`.
    pub fn fail_once(&self, method: &'static str, part: &'static str, fault: Fault) {
        let mut fault = Some(fault);
        self.state().faults = Some(Box::new(move |request| {
            fault.take_if(|_| request.method == method && request.route.contains(part))
        }));
    }

    /// The stand-in keeps its ledgers in memory. This commits each to its branch of `repo`.
    pub fn commit_ledgers(&self, repo: &super::Repo) {
        for (branch, ledger) in &self.state().ledgers {
            if repo.git(&["branch", "--list", branch]).is_empty() {
                repo.git(&["switch", "-q", "--orphan", branch]);
            } else {
                repo.git(&["switch", "-q", branch]);
            }
            repo.commit(&[(super::LEDGER, ledger)]);
            repo.git(&["switch", "-q", "main"]);
        }
    }

    pub fn comments(&self) -> Vec<String> {
        self.state()
            .comments
            .iter()
            .map(|comment| comment["body"].as_str().unwrap().into())
            .collect()
    }

    /// Adds a review of the pull request's head.
    pub fn review(&self, login: &str, verdict: &str) {
        let mut state = self.state();
        let is_known = state.permissions.contains_key(login);
        let review = json!({
            "state": verdict,
            "commit_id": state.pull["head"]["sha"],
            "user": {"login": login},
            "author_association": if is_known { "COLLABORATOR" } else { "NONE" },
        });
        state.reviews.push(review);
    }

    pub fn writes(&self) -> usize {
        self.state()
            .requests
            .iter()
            .filter(|request| request.method != "GET")
            .count()
    }

    pub fn outcomes(&self, branch: &str) -> Vec<String> {
        self.state()
            .ledgers
            .get(branch)
            .map(|ledger| super::outcomes(ledger))
            .unwrap_or_default()
    }
}

fn serve(stream: TcpStream, state: &Mutex<State>) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<String> = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let Some([method, target, _]) = head
        .first()
        .and_then(|line| <[&str; 3]>::try_from(Vec::from_iter(line.split(' '))).ok())
    else {
        return;
    };
    let header = |name| head.iter().find_map(|line| line.strip_prefix(name));
    let mut body = vec![0; header("content-length: ").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let decoded = |text: &str| {
        percent_encoding::percent_decode_str(text)
            .decode_utf8()
            .unwrap()
            .into_owned()
    };
    let (route, query) = target.split_once('?').unwrap_or((target, ""));
    let request = Request {
        method: method.into(),
        route: decoded(route.trim_start_matches("/api/v3/repos/acme/shop/")),
        query: query
            .split('&')
            .filter_map(|pair| pair.split_once('='))
            .map(|(key, value)| (key.into(), decoded(value)))
            .collect(),
        body: serde_json::from_slice(&body).unwrap_or_default(),
        has_token: header("authorization: ").is_some_and(|value| value.ends_with(TOKEN)),
    };
    let mut state = state.lock().unwrap();
    state.requests.push(request.clone());
    let (status, headers, body) = match state.faults.as_mut().and_then(|faults| faults(&request)) {
        None => state.answer(&request),
        Some(Fault::Refuse(status, message, headers)) => {
            (status, headers.into(), refusal(status, message).2)
        }
        Some(Fault::LoseReply) => (502, state.answer(&request).1, Vec::new()),
        Some(Fault::Hang) => {
            drop(state);
            return drop(reader.read(&mut [0]));
        }
    };
    drop(state);
    let head = format!(
        "HTTP/1.1 {status} Status\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n",
        body.len()
    );
    let _ = (&stream).write_all(&[head.as_bytes(), &body].concat());
}

fn reply(body: Value) -> Reply {
    (200, String::new(), body.to_string().into())
}

fn page(all: &[Value], request: &Request) -> Reply {
    let [size, page] =
        ["per_page", "page"].map(|name| request.query[name].parse::<usize>().unwrap());
    reply(
        all.chunks(size.min(100))
            .nth(page - 1)
            .unwrap_or_default()
            .into(),
    )
}

fn refusal(status: u16, message: &str) -> Reply {
    (
        status,
        String::new(),
        json!({"message": message}).to_string().into(),
    )
}

impl State {
    fn git(&self, arguments: &[&str]) -> Option<String> {
        let output = isolated("git", &self.repository)
            .args(arguments)
            .output()
            .unwrap();
        output
            .status
            .success()
            .then(|| String::from_utf8(output.stdout).unwrap())
    }

    fn answer(&mut self, request: &Request) -> Reply {
        if request.route == "/storage" {
            return (200, String::new(), self.artifact.clone().unwrap());
        } else if !request.has_token {
            return refusal(401, "Bad credentials");
        } else if request.route.ends_with("/user") || (self.read_only && request.method != "GET") {
            return refusal(403, "Resource not accessible by integration");
        }
        let segments: Vec<&str> = request.route.split('/').collect();
        let found = self
            .contents(request, &segments)
            .or_else(|| self.discussion(request, &segments));
        found.unwrap_or_else(|| refusal(404, "Not Found"))
    }

    fn contents(&mut self, request: &Request, segments: &[&str]) -> Option<Reply> {
        let body = &request.body;
        Some(match (request.method.as_str(), segments) {
            ("GET", ["contents", path @ ..]) => {
                let (reference, path) = (&request.query["ref"], path.join("/"));
                let at_commit = || {
                    self.git(&["show", &format!("{reference}:{path}")])
                        .filter(|_| reference.len() == 40)
                };
                (
                    200,
                    String::new(),
                    self.ledgers
                        .get(reference)
                        .cloned()
                        .or_else(at_commit)?
                        .into(),
                )
            }
            ("PUT", ["contents", ..]) => {
                let branch = body["branch"].as_str()?;
                if self.lost_races > 0 {
                    self.lost_races -= 1;
                    *self.tips.entry(branch.into()).or_default() += 1;
                    return Some(refusal(409, "main is at one commit but expected another"));
                }
                let stored = self.ledgers.get(branch).map(|old| {
                    git2::Oid::hash_object(git2::ObjectType::Blob, old.as_bytes())
                        .unwrap()
                        .to_string()
                });
                match (
                    self.protection.filter(|_| branch == "main"),
                    stored.as_deref(),
                    body["sha"].as_str(),
                ) {
                    (Some(message), ..) => refusal(409, message),
                    (_, None, _) if branch != "main" => return None,
                    (_, Some(_), None) => {
                        refusal(422, "Invalid request.\n\n\"sha\" wasn't supplied.")
                    }
                    (_, stored, given) if stored != given => {
                        refusal(409, "ledger.json does not match the sha")
                    }
                    _ => self.commit(
                        branch,
                        String::from_utf8(BASE64_STANDARD.decode(body["content"].as_str()?).ok()?)
                            .ok()?,
                    ),
                }
            }
            ("GET", ["git", "ref", "heads", branch @ ..]) => {
                let branch = branch.join("/");
                let exists = branch == "main" || self.ledgers.contains_key(&branch);
                let tip = self.tips.get(&branch).copied().unwrap_or_default();
                exists.then(|| reply(json!({"object": {"sha": tip.to_string()}})))?
            }
            ("POST", ["git", "trees"]) => {
                self.trees.push(body["tree"][0]["content"].as_str()?.into());
                reply(json!({"sha": (self.trees.len() - 1).to_string()}))
            }
            ("POST", ["git", "commits"]) => reply(json!({"sha": body["tree"]})),
            ("POST", ["git", "refs"]) => match body["ref"].as_str()?.strip_prefix("refs/heads/")? {
                branch if self.ledgers.contains_key(branch) => {
                    refusal(422, "Reference already exists")
                }
                branch
                    if branch
                        .split_once('/')
                        .is_some_and(|(start, _)| self.ledgers.contains_key(start)) =>
                {
                    refusal(422, "Reference update failed")
                }
                branch => self.commit(
                    branch,
                    self.trees[body["sha"].as_str()?.parse::<usize>().ok()?].clone(),
                ),
            },
            ("GET", ["git", "blobs", id]) => (
                200,
                String::new(),
                self.git(&["cat-file", "blob", id])?.into(),
            ),
            ("GET", ["git", "commits", id]) => reply(self.git(&["cat-file", "commit", id])?.into()),
            ("GET", ["compare", range]) => {
                let (base, head) = range.split_once("...")?;
                let found = self.git(&["merge-base", base, head])?;
                reply(json!({"merge_base_commit": {"sha": found.trim()}}))
            }
            ("GET", ["git", "trees", commit]) => {
                let entry = |line: &str| {
                    Value::from_iter(
                        ["mode", "type", "sha", "path"]
                            .into_iter()
                            .zip(line.splitn(4, [' ', '\t'])),
                    )
                };
                reply(
                    json!({"truncated": false, "tree": Vec::from_iter(self.git(&["ls-tree", "-r", "-t", commit])?.lines().map(entry))}),
                )
            }
            _ => return None,
        })
    }

    fn commit(&mut self, branch: &str, ledger: String) -> Reply {
        self.commits += 1;
        self.tips.insert(branch.into(), self.commits);
        self.ledgers.insert(branch.into(), ledger);
        reply(json!({}))
    }

    fn discussion(&mut self, request: &Request, segments: &[&str]) -> Option<Reply> {
        let body = &request.body;
        let annotations = body["output"]["annotations"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        if body["body"]
            .as_str()
            .is_some_and(|text| text.len() > 65_536)
            || annotations.len() > 50
        {
            return Some(refusal(422, "Validation Failed"));
        }
        Some(match (request.method.as_str(), segments) {
            ("GET", [.., "repos", "acme", "shop"]) => reply(json!({})),
            ("GET", ["pulls", "7"]) => reply(self.pull.clone()),
            ("GET", ["pulls"]) => reply(json!([self.pull])),
            ("GET", ["issues", "7", "comments"]) => page(&self.comments, request),
            ("GET", ["pulls", "7", "reviews"]) => page(&self.reviews, request),
            ("GET", ["collaborators", login, "permission"]) => {
                reply(json!({"permission": self.permissions.get(login).unwrap_or(&"read")}))
            }
            ("POST", ["issues", "7", "comments"]) => {
                self.comments
                    .push(json!({"id": self.comments.len(), "body": body["body"], "user": {"login": self.author}}));
                reply(self.comments.last()?.clone())
            }
            ("PATCH", ["issues", "comments", id]) => {
                self.comments[id.parse::<usize>().ok()?]["body"] = body["body"].clone();
                reply(json!({}))
            }
            ("POST", ["check-runs"]) => {
                self.checks.push(body.clone());
                self.checks.last_mut()?["id"] = 1.into();
                reply(self.checks.last()?.clone())
            }
            ("PATCH", ["check-runs", _]) => {
                self.checks.last_mut()?["output"]["annotations"]
                    .as_array_mut()?
                    .extend(annotations);
                reply(json!({}))
            }
            ("GET", ["commits", _, "check-runs"]) => reply(json!({"check_runs": self.checks})),
            ("GET", ["actions", "runs", _, "artifacts"]) => {
                let listed = |bytes: &Vec<u8>| json!({"id": 5, "name": "claimgate-report", "expired": false, "size_in_bytes": bytes.len()});
                reply(json!({"artifacts": Vec::from_iter(self.artifact.iter().map(listed))}))
            }
            ("GET", ["actions", "artifacts", "5", "zip"]) => (
                302,
                format!("location: {}/storage\r\n", self.origin),
                Vec::new(),
            ),
            _ => return None,
        })
    }
}
