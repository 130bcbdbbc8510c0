//! The methods of a test class. Gradle reports display names in their place, which the source can undo.

use foldhash::HashMap;

use crate::evidence::text::pattern;

/// What Gradle calls the instances of a `@ParameterizedTest` and of a `@RepeatedTest`, by default.
const INSTANCES: [(&str, &str); 2] = [("ParameterizedTest", "["), ("RepeatedTest", "repetition ")];

#[derive(Default)]
pub struct Methods {
    pub names: Vec<String>,
    /// `None` where several methods have one display name.
    by_display_name: HashMap<String, Option<String>>,
    /// Likewise, for each annotation of `INSTANCES`.
    by_annotation: HashMap<String, Option<String>>,
}

impl Methods {
    pub fn of(source: &str) -> Self {
        let declarations = pattern!(
            r#"(?s)//[^\n]*|/\*.*?\*/|@DisplayName\s*\(\s*"(?<title>(?:[^"\\\n]|\\.)*)"\s*\)|"(?:[^"\\\n]|\\.)*"|@(?<annotation>ParameterizedTest|RepeatedTest)\b|(?<other>\s(?:class|interface|object)\s|\)\s*(?:throws\b|[{:=]))|\b(?:void|fun)\s+(?:`(?<quoted>[^`\n]+)`|(?<plain>[^\s(<.`]+))\s*\("#
        );
        let mut methods = Self::default();
        let (mut title, mut annotation) = (None, None);
        for found in declarations.captures_iter(source) {
            let text = |group| found.name(group).map(|part| part.as_str().to_owned());
            title = text("title")
                .map(|title| title.trim().replace("\\\"", "\""))
                .or(title);
            annotation = text("annotation").or(annotation);
            if found.name("other").is_some() {
                (title, annotation) = (None, None);
            } else if let Some(method) = text("quoted").or(text("plain")) {
                keep_if_only(&mut methods.by_display_name, title.take(), &method);
                keep_if_only(&mut methods.by_annotation, annotation.take(), &method);
                methods.names.push(method);
            }
        }
        for name in &methods.names {
            methods.by_display_name.remove(name);
        }
        // An instance may then be of a method that another file declares.
        if pattern!(r"\bclass\s+[^{]*?(?:\bextends\b|\bimplements\b|:)").is_match(source) {
            methods.by_annotation.clear();
        }
        methods
    }

    /// The one method that a reported name can stand for, when it is not that method's own name.
    pub fn behind(&self, reported: &str) -> Option<&str> {
        let of_instance = || {
            let (annotation, _) = INSTANCES
                .iter()
                .find(|(_, start)| reported.starts_with(start))?;
            self.by_annotation.get(*annotation)
        };
        self.by_display_name
            .get(reported)
            .or_else(of_instance)?
            .as_deref()
    }
}

fn keep_if_only(methods: &mut HashMap<String, Option<String>>, key: Option<String>, method: &str) {
    if let Some(key) = key {
        methods
            .entry(key)
            .and_modify(|known| *known = None)
            .or_insert_with(|| Some(method.into()));
    }
}
