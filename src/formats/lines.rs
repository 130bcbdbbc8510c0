//! Bounded, decoded input for the readers.

use std::{
    borrow::Cow,
    io::{self, BufRead, Read},
};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::evidence::text::{pattern, without_colour};

/// The longest line of a log, and the longest XML tag or comment.
const MAX_PIECE: usize = 16 << 20;
const BUFFER: usize = 64 << 10;

/// A buffered UTF-8 stream that can look ahead, and that refuses an endless line or tag.
pub struct Window<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Box<[u8]>,
    start: usize,
    end: usize,
    /// Bytes consumed since `begin_piece`.
    piece: usize,
    /// Line breaks in what has left the buffer.
    lines_before: usize,
}

impl<'a> Window<'a> {
    /// Decodes by the byte order mark or the XML declaration, and otherwise as UTF-8.
    pub fn decoding(mut source: impl Read + 'a) -> io::Result<Self> {
        let mut head = Vec::new();
        source.by_ref().take(200).read_to_end(&mut head)?;
        let text = String::from_utf8_lossy(&head);
        let label = pattern!(r#"^<\?xml[^>]*encoding *= *["']([^"']+)"#).captures(&text);
        // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        let declared = label
            .and_then(|found| Encoding::for_label(found[1].as_bytes()))
            .map(Encoding::output_encoding);
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(declared.or(Some(UTF_8)))
            .bom_override(true)
            .build_with_buffer(io::Cursor::new(head).chain(source), vec![0; BUFFER])?;
        Ok(Self {
            source: Box::new(decoder),
            buffer: vec![0; BUFFER].into(),
            start: 0,
            end: 0,
            piece: 0,
            lines_before: 0,
        })
    }

    /// At least `wanted` bytes, unless the input ends first.
    #[inline]
    pub fn ahead(&mut self, wanted: usize) -> io::Result<&[u8]> {
        if self.end - self.start < wanted {
            self.refill(wanted)?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    fn refill(&mut self, wanted: usize) -> io::Result<()> {
        if self.piece > MAX_PIECE {
            let cause = format!(
                "line {}: a line or tag is above the limit of {} MiB",
                self.line(),
                MAX_PIECE >> 20
            );
            return Err(io::Error::other(cause));
        }
        self.lines_before = self.line() - 1;
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        while self.end < wanted {
            match self.source.read(&mut self.buffer[self.end..])? {
                0 => break,
                read => self.end += read,
            }
        }
        Ok(())
    }

    pub fn begin_piece(&mut self) {
        self.piece = 0;
    }

    pub fn line(&self) -> usize {
        1 + self.lines_before + memchr::memchr_iter(b'\n', &self.buffer[..self.start]).count()
    }

    pub fn starts_with_markup(&mut self) -> io::Result<bool> {
        Ok(self.ahead(4096)?.trim_ascii_start().starts_with(b"<"))
    }
}

impl Read for Window<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(into)?;
        self.consume(read);
        Ok(read)
    }
}

impl BufRead for Window<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.ahead(1)
    }

    #[inline]
    fn consume(&mut self, amount: usize) {
        self.start += amount;
        self.piece += amount;
    }
}

/// Lines without their endings and colour codes.
pub struct Lines<'a> {
    window: Window<'a>,
    line: String,
    /// How much of `line` has been handed out.
    taken: usize,
    number: usize,
    ended: bool,
}

impl<'a> Lines<'a> {
    pub fn new(window: Window<'a>) -> Self {
        Self {
            window,
            line: String::new(),
            taken: 0,
            number: 0,
            ended: true,
        }
    }

    pub fn next(&mut self) -> io::Result<Option<(usize, Cow<'_, str>)>> {
        if self.taken == self.line.len() {
            self.line.clear();
            self.taken = 0;
            self.window.begin_piece();
            if self.window.read_line(&mut self.line)? == 0 {
                return Ok(None);
            }
        }
        // A carriage return alone ends a line too.
        let rest = &self.line[self.taken..];
        let line = &rest[..memchr::memchr2(b'\r', b'\n', rest.as_bytes()).unwrap_or(rest.len())];
        let length = rest.len().min(
            line.len()
                + if rest[line.len()..].starts_with("\r\n") {
                    2
                } else {
                    1
                },
        );
        self.ended = line.len() < length;
        self.taken += length;
        self.number += 1;
        Ok(Some((self.number, without_colour(line))))
    }

    /// Whether the last line had a line break.
    pub fn ended(&self) -> bool {
        self.ended
    }
}
