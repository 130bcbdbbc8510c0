//! JSON is written as it is made, since a report can be far larger as text than in memory.

use std::{
    io::{self, BufWriter, Write},
    path::Path,
};

use serde::Serialize;

use crate::repo::files;

/// An Actions runner obeys this anywhere in a line of the log.
const COMMAND: &[u8] = b"##[";
/// In a JSON string this means the same.
const HARMLESS: &[u8] = br"#\u0023[";

/// serde_json splits a string only at what it escapes, so one write holds a whole [`COMMAND`].
struct Defused<W>(W);

impl<W: Write> Write for Defused<W> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        let mut start = 0;
        for found in memchr::memmem::find_iter(text, COMMAND) {
            self.0.write_all(&text[start..found])?;
            self.0.write_all(HARMLESS)?;
            start = found + COMMAND.len();
        }
        self.0.write_all(&text[start..])?;
        Ok(text.len())
    }

    /// Most writes are a comma or an indent.
    #[inline(always)]
    fn write_all(&mut self, text: &[u8]) -> io::Result<()> {
        if text.len() < COMMAND.len() || !text.contains(&b'#') {
            return self.0.write_all(text);
        }
        self.write(text).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes indented JSON that a CI log cannot take for a command.
pub fn write(stream: impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut stream = Defused(BufWriter::with_capacity(1 << 16, stream));
    serde_json::to_writer_pretty(&mut stream, value)?;
    stream.write_all(b"\n")?;
    stream.flush()
}

/// Replaces a file, whole.
pub fn save(path: &Path, value: &impl Serialize) -> io::Result<()> {
    files::replace_with(path, |file| write(file, value))
}

#[test]
fn a_command_in_a_string_is_defused_and_reads_back_the_same() {
    let value = serde_json::json!({"##[key]": "a\n###[error]b##[##["});
    let mut text = Vec::new();
    write(&mut text, &value).unwrap();
    assert!(!String::from_utf8_lossy(&text).contains("##["));
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&text).unwrap(),
        value
    );
}
