//! XML elements as a stream. Text is passed over in constant memory, however long a log is.

use std::{borrow::Cow, io::BufRead};

use quick_xml::{
    Reader,
    errors::{Error, IllFormedError},
    events::{BytesStart, Event},
};

pub use super::symptom::Excerpt;
use super::{ReadError, lines::Window};

const MAX_DEPTH: usize = 256;

pub enum Node<'a> {
    Open(Element<'a>),
    Close,
    Comment(Cow<'a, str>),
    Other,
    End,
}

pub struct Element<'a> {
    start: BytesStart<'a>,
    window: &'a Window<'a>,
}

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    /// The values of these attributes; empty where one is absent.
    #[inline]
    pub fn attributes<const N: usize>(
        &self,
        names: [&str; N],
    ) -> Result<[Cow<'_, str>; N], ReadError> {
        let mut values = [const { Cow::Borrowed("") }; N];
        for attribute in self.start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| self.malformed(error))?;
            if let Some(index) = names.iter().position(|name| *name == attribute.key.0) {
                values[index] = unescaped(attribute.value);
            }
        }
        Ok(values)
    }

    pub fn malformed(&self, cause: impl ToString) -> ReadError {
        ReadError::Malformed {
            line: self.window.line(),
            cause: cause.to_string(),
        }
    }
}

/// Text with a stray `&` stays as it was written.
#[inline]
pub fn unescaped(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.contains('&') {
        return text;
    }
    match quick_xml::escape::unescape(&text) {
        Ok(plain) => Cow::Owned(plain.into_owned()),
        Err(_) => text,
    }
}

pub struct Xml<'a> {
    reader: Reader<Window<'a>>,
    buffer: Vec<u8>,
    depth: usize,
    /// The last element closed itself.
    closing: bool,
}

impl<'a> Xml<'a> {
    pub fn new(window: Window<'a>) -> Self {
        Self {
            reader: Reader::from_reader(window),
            buffer: Vec::new(),
            depth: 0,
            closing: false,
        }
    }

    /// The next node. The text before it goes to `text`, if there is one.
    #[inline]
    pub fn next(&mut self, text: Option<&mut Excerpt>) -> Result<Node<'_>, ReadError> {
        if std::mem::take(&mut self.closing) {
            return Ok(Node::Close);
        }
        pass_text(self.reader.get_mut(), text)?;
        self.buffer.clear();
        let event = self.reader.read_event_into(&mut self.buffer);
        let window = self.reader.get_ref();
        let malformed = |cause: String| ReadError::Malformed {
            line: window.line(),
            cause,
        };
        let truncated =
            || ReadError::Truncated("the XML ends before its elements are closed".into());
        Ok(match event {
            Ok(Event::Start(_)) if self.depth == MAX_DEPTH => {
                return Err(malformed(format!(
                    "elements are nested above the limit of {MAX_DEPTH}"
                )));
            }
            Ok(Event::Start(start)) => {
                self.depth += 1;
                Node::Open(Element { start, window })
            }
            Ok(Event::Empty(start)) => {
                self.closing = true;
                Node::Open(Element { start, window })
            }
            Ok(Event::End(_)) => {
                self.depth = self.depth.saturating_sub(1);
                Node::Close
            }
            Ok(Event::Comment(comment)) => Node::Comment(comment.into_inner()),
            // An entity could stand for a failure, so it cannot simply be ignored.
            Ok(Event::DocType(doctype)) if doctype.contains("<!ENTITY") => {
                return Err(malformed(
                    "it declares XML entities, which are never expanded".into(),
                ));
            }
            Ok(Event::Eof) if self.depth > 0 => return Err(truncated()),
            Ok(Event::Eof) => Node::End,
            Ok(_) => Node::Other,
            Err(Error::Io(error)) => return Err(ReadError::Refused(error.to_string())),
            Err(Error::Syntax(_) | Error::IllFormed(IllFormedError::MissingEndTag(_))) => {
                return Err(truncated());
            }
            Err(error) => return Err(malformed(error.to_string())),
        })
    }
}

/// Consumes text and CDATA up to the next tag. The parser would hold each in memory whole.
#[inline]
fn pass_text(window: &mut Window<'_>, mut text: Option<&mut Excerpt>) -> std::io::Result<()> {
    const OPEN: &[u8] = b"<![CDATA[";
    const CLOSE: &[u8] = b"]]>";
    let mut in_cdata = false;
    loop {
        window.begin_piece();
        let ahead = window.ahead(OPEN.len())?;
        let (content, marker) = if ahead.is_empty() {
            return Ok(());
        } else if in_cdata {
            match memchr::memmem::find(ahead, CLOSE) {
                Some(at) => (at, CLOSE.len()),
                // The end of the buffer may be the start of the marker.
                None => (ahead.len().saturating_sub(CLOSE.len() - 1).max(1), 0),
            }
        } else if ahead.starts_with(OPEN) {
            (0, OPEN.len())
        } else if ahead[0] == b'<' {
            return Ok(());
        } else {
            (memchr::memchr(b'<', ahead).unwrap_or(ahead.len()), 0)
        };
        if let Some(text) = &mut text {
            text.push(&ahead[..content]);
        }
        in_cdata ^= marker > 0;
        window.consume(content + marker);
    }
}
