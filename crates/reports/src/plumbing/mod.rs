//! What the formats share: bounded input, streaming readers for XML, JSON and lines, and the
//! reading of durations, failure texts and .NET names.

pub mod dotnet;
pub mod json;
pub mod numbers;
mod records;
pub mod symptom;
mod window;
pub mod xml;

pub use self::{
    json::{JsonField, JsonReader, JsonText},
    records::{RecordReader, XmlRecord, XmlRole, read_records},
    symptom::Excerpt,
    window::{InputHead, InputWindow, LogLines},
};
