//! XML elements as a stream. Text is passed on in constant memory, however long a log is.

use std::{borrow::Cow, io};

use quick_xml::{
    Reader,
    errors::{Error, IllFormedError},
    events::{BytesStart, Event, attributes::Attribute},
};

use super::{symptom::Excerpt, window::Window};
use crate::{evidence::text::ForeignText, formats::error::ReadError};

const MAX_DEPTH: usize = 256;

/// Takes the elements of a document in order.
pub trait Handler {
    /// What the handler remembers about an element while it is open.
    type Open;

    /// The names that a root element may have. Documents may follow each other in one file.
    const ROOTS: &[&str];

    fn open(
        &mut self,
        element: &Element<'_>,
        parent: Option<&Self::Open>,
    ) -> Result<Self::Open, ReadError>;

    fn close(&mut self, open: Self::Open) -> Result<(), ReadError>;

    /// A piece of text or CDATA, still escaped. A piece may end inside a character.
    fn text(&mut self, within: &Self::Open, piece: &[u8]);

    fn comment(&mut self, _text: &str) {}
}

pub struct Element<'a> {
    start: &'a BytesStart<'a>,
    input: &'a Window<'a>,
}

impl<'a> Element<'a> {
    /// Without its namespace. `local_name` would take a thirtieth of the time of a whole report.
    pub fn name(&self) -> &'a str {
        let name = self.start.name().into_inner();
        let colon = name.bytes().position(|byte| byte == b':');
        colon.map_or(name, |at| &name[at + 1..])
    }

    /// Passes on the name and the value of each attribute.
    #[inline]
    pub fn each_attribute(
        &self,
        mut take: impl FnMut(&'a str, Cow<'a, str>),
    ) -> Result<(), ReadError> {
        let has_escapes = memchr::memchr(b'&', self.start.as_bytes()).is_some();
        for attribute in self.start.attributes().with_checks(false) {
            let Attribute { key, value } = attribute.map_err(|error| self.malformed(error))?;
            take(key.0, if has_escapes { unescaped(value) } else { value });
        }
        Ok(())
    }

    /// The values of these attributes; empty where one is absent.
    #[inline]
    pub fn attributes<const N: usize>(
        &self,
        names: [&str; N],
    ) -> Result<[Cow<'a, str>; N], ReadError> {
        let mut values = [const { Cow::Borrowed("") }; N];
        self.each_attribute(|name, value| {
            if let Some(index) = names.iter().position(|wanted| *wanted == name) {
                values[index] = value;
            }
        })?;
        Ok(values)
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        matches!(self.start.try_get_attribute(name), Ok(Some(_)))
    }

    pub fn malformed(&self, cause: impl ToString) -> ReadError {
        malformed(self.input, &cause.to_string())
    }
}

fn malformed(input: &Window<'_>, cause: &str) -> ReadError {
    ReadError::Malformed {
        line: input.line(),
        cause: ForeignText::new(cause).to_string(),
    }
}

fn truncated() -> ReadError {
    ReadError::Truncated("the XML ends before its elements are closed".into())
}

/// Text with a stray `&` stays as it was written.
fn unescaped(text: Cow<'_, str>) -> Cow<'_, str> {
    match quick_xml::escape::unescape(&text) {
        Ok(Cow::Owned(plain)) => Cow::Owned(plain),
        _ => text,
    }
}

/// Empties an excerpt of an element's text.
pub fn take_text(excerpt: &mut Excerpt) -> String {
    unescaped(excerpt.take().into()).into_owned()
}

/// The name of the first element. Nothing is consumed.
pub fn root_name(input: &mut Window<'_>) -> Result<String, ReadError> {
    let root = input.search(|ahead| {
        let mut reader = Reader::from_reader(ahead);
        reader.config_mut().allow_dangling_amp = true;
        loop {
            match reader.read_event().ok()? {
                Event::Start(start) | Event::Empty(start) => {
                    return Some(start.local_name().into_inner().to_owned());
                }
                Event::Eof => return None,
                _ => {}
            }
        }
    })?;
    root.ok_or_else(|| ReadError::Truncated("the XML has no element".into()))
}

/// Gives the whole input to the handler.
pub fn walk<H: Handler>(input: Window<'_>, handler: &mut H) -> Result<(), ReadError> {
    let mut reader = Reader::from_reader(input);
    let mut buffer = Vec::new();
    let mut open: Vec<H::Open> = Vec::new();
    loop {
        pass_text(reader.get_mut(), |piece| {
            if let Some(within) = open.last() {
                handler.text(within, piece);
            }
        })?;
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let input = reader.get_ref();
        match event.map_err(|error| explain(input, error))? {
            Event::Start(start) => {
                let opened = enter(
                    handler,
                    &Element {
                        start: &start,
                        input,
                    },
                    &open,
                )?;
                open.push(opened);
            }
            Event::Empty(start) => {
                let opened = enter(
                    handler,
                    &Element {
                        start: &start,
                        input,
                    },
                    &open,
                )?;
                handler.close(opened)?;
            }
            Event::End(_) => {
                if let Some(closed) = open.pop() {
                    handler.close(closed)?;
                }
            }
            Event::Comment(comment) => handler.comment(&comment.into_inner()),
            // An entity could stand for a failure, so it cannot simply be ignored.
            Event::DocType(doctype) if doctype.contains("<!ENTITY") => {
                let cause = "it declares XML entities, which are never expanded";
                return Err(malformed(input, cause));
            }
            Event::Eof if open.is_empty() => return Ok(()),
            Event::Eof => return Err(truncated()),
            _ => {}
        }
    }
}

#[inline]
fn enter<H: Handler>(
    handler: &mut H,
    element: &Element<'_>,
    open: &[H::Open],
) -> Result<H::Open, ReadError> {
    if open.len() == MAX_DEPTH {
        let cause = format!("elements are nested above the limit of {MAX_DEPTH}");
        return Err(element.malformed(cause));
    }
    if open.is_empty() && !H::ROOTS.contains(&element.name()) {
        let (found, wanted) = (element.name(), H::ROOTS.join("> or <"));
        return Err(element.malformed(format!("a root element is <{found}>, not <{wanted}>")));
    }
    handler.open(element, open.last())
}

fn explain(input: &Window<'_>, error: Error) -> ReadError {
    match error {
        Error::Io(error) => ReadError::Refused(error.to_string()),
        Error::Syntax(_) | Error::IllFormed(IllFormedError::MissingEndTag(_)) => truncated(),
        other => malformed(input, &other.to_string()),
    }
}

/// Consumes text and CDATA up to the next tag. The parser would hold each in memory whole.
#[inline]
fn pass_text(input: &mut Window<'_>, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    const CDATA: &[u8] = b"<![CDATA[";
    input.begin_piece();
    loop {
        let ahead = input.ahead(CDATA.len())?;
        if ahead.starts_with(CDATA) {
            input.skip(CDATA.len());
            pass_cdata(input, &mut take)?;
        } else if matches!(ahead.first(), None | Some(b'<')) {
            return Ok(());
        } else {
            let length = memchr::memchr(b'<', ahead).unwrap_or(ahead.len());
            take(&ahead[..length]);
            input.skip(length);
        }
    }
}

fn pass_cdata(input: &mut Window<'_>, take: &mut impl FnMut(&[u8])) -> io::Result<()> {
    const END: &[u8] = b"]]>";
    loop {
        let ahead = input.ahead(END.len())?;
        if let Some(length) = memchr::memmem::find(ahead, END) {
            take(&ahead[..length]);
            input.skip(length + END.len());
            return Ok(());
        } else if ahead.len() < END.len() {
            return Ok(());
        }
        // The end of the buffer may be the start of the marker.
        let length = ahead.len() - (END.len() - 1);
        take(&ahead[..length]);
        input.skip(length);
    }
}
