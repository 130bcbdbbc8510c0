//! Drives a headless Chromium through its DevTools protocol, over a pipe.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium reads commands from descriptor 3, and answers on 4.
const START: &str = r#"
    browser=$(command -v google-chrome || command -v chromium)
    [ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox
    exec "$browser" --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update --remote-debugging-pipe \
        "$@" 3<&0 4>&1 >/dev/null 2>&1
"#;

/// A browser with one tab.
pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    commands_sent: u64,
    /// What the browser has reported by itself.
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = TempDir::new().unwrap();
        let mut process = Command::new("sh")
            .args(["-c", START, "sh"])
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Self {
            answers: BufReader::new(process.stdout.take().unwrap()),
            process,
            session: None,
            commands_sent: 0,
            events: Vec::new(),
            _profile: profile,
        };
        let tab = browser.send("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.send("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Runtime", "Network"] {
            browser.send(&format!("{domain}.enable"), json!({}));
        }
        browser.send(
            "Emulation.setFocusEmulationEnabled",
            json!({"enabled": true}),
        );
        browser
    }

    pub fn send(&mut self, method: &str, parameters: Value) -> Value {
        self.commands_sent += 1;
        let mut command = json!({"id": self.commands_sent, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        let pipe = self.process.stdin.as_mut().unwrap();
        pipe.write_all(format!("{command}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == self.commands_sent {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.answers.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "Chromium is missing, or has quit");
        serde_json::from_slice(&bytes).unwrap()
    }

    /// Loads a page afresh.
    pub fn open(&mut self, address: &str) {
        for address in ["about:blank", address] {
            self.send("Page.navigate", json!({"url": address}));
            let is_blank = address == "about:blank";
            self.wait_for(&format!(
                "(location.protocol == 'about:') == {is_blank} && document.readyState == 'complete'"
            ));
        }
    }

    /// The value of a JavaScript expression.
    #[track_caller]
    pub fn value(&mut self, expression: &str) -> Value {
        let parameters =
            json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.send("Runtime.evaluate", parameters);
        assert!(
            answer["exceptionDetails"].is_null(),
            "{expression}: {answer}"
        );
        answer["result"]["value"].take()
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        for _ in 0..1200 {
            if self.value(condition) == true {
                return;
            }
            thread::sleep(Duration::from_millis(50));
        }
        panic!("never true: {condition}");
    }

    /// Presses `Tab`, `Enter` or a character's key.
    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            " " => (32, " "),
            character => (0, character),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
            self.send("Input.dispatchKeyEvent", event);
        }
    }

    pub fn type_text(&mut self, text: &str) {
        for character in text.chars() {
            self.press(&character.to_string());
        }
    }

    /// Presses Tab until the focus is on such an element.
    #[track_caller]
    pub fn tab_to(&mut self, selector: &str) {
        for _ in 0..200 {
            self.press("Tab");
            if self.value(&format!("document.activeElement.matches({selector:?})")) == true {
                return;
            }
        }
        panic!("the keyboard does not reach {selector}");
    }

    /// The parameters of each event of this name so far.
    pub fn events(&self, name: &str) -> Vec<&Value> {
        let named = self.events.iter().filter(|event| event["method"] == name);
        named.map(|event| &event["params"]).collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Waiting closes the pipe, and Chromium then quits with its child processes.
        let _ = self.process.wait();
    }
}
