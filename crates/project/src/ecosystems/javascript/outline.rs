//! The `describe` and `test` calls of jest, vitest, mocha, Jasmine, Cypress, Playwright, AVA,
//! node-tap, and the runners of node, Bun and Deno.

use claimgate_model::evidence::text::pattern;
use foldhash::{HashMap, HashSet};

use super::calls::{Call, FUNCTIONS, MAX_WORDS, STRINGS, title, words_of};
use crate::outline::{
    Definition, HOLE, Kind, Mark, Outline,
    syntax::{Node, Syntax},
};

const GROUPS: [&str; 6] = [
    "describe",
    "xdescribe",
    "fdescribe",
    "suite",
    "context",
    "xcontext",
];
const TESTS: [&str; 7] = ["it", "xit", "fit", "test", "xtest", "specify", "xspecify"];
/// The modifiers that say nothing about the result.
const NEUTRAL: [&str; 7] = [
    "only",
    "concurrent",
    "sequential",
    "serial",
    "parallel",
    "shuffle",
    "describe",
];
const UNCONDITIONAL: [&str; 4] = [
    "program",
    "expression_statement",
    "statement_block",
    "await_expression",
];

/// Any call may define a test, under a name that the file chooses, as in `const broken = test.fails`
/// and `import { test as check }`. What follows a `return` in a `describe` is not always defined.
const OUTLINED: [&str; 4] = [
    "call_expression",
    "return_statement",
    "variable_declarator",
    "import_specifier",
];

pub fn read(syntax: &Syntax<'_>) -> Outline {
    let mut reader = JsOutliner::default();
    for node in syntax.nodes_of(&OUTLINED) {
        if node.is("return_statement") {
            let function = node.ancestors().find(|outer| outer.is_any(&FUNCTIONS));
            reader.may_have_returned.extend(function.map(Node::id));
        } else if !node.is("call_expression") {
            reader.read_alias(node);
        } else if let Some(mut call) = Call::of(node).filter(|call| !call.is_curried()) {
            call.words = reader.spelled_out(&call.words);
            reader.read(&call);
        }
    }
    for (byte, mark) in reader.annotations {
        reader.outline.mark_around(byte, mark);
    }
    let is_marked = |word: &&str| mark_of(word) == Some(Mark::ExpectedFailure);
    let is_a_wrapper = |one: &Definition| one.has(Mark::ExpectedFailure) && one.name.contains(HOLE);
    reader.outline.lends_expected_failures = reader.aliases.values().flatten().any(is_marked)
        || reader.outline.definitions.iter().any(is_a_wrapper);
    reader.outline
}

#[derive(Default)]
struct JsOutliner<'a> {
    outline: Outline,
    /// The names given to the results of `test.extend(…)`.
    extended: HashSet<&'a str>,
    /// What a name such as `broken` stands for: `test`, `fails`.
    aliases: HashMap<&'a str, Vec<&'a str>>,
    /// The functions in which a `return` has been passed.
    may_have_returned: HashSet<u32>,
    /// Where a call such as `test.fail()` marks what is around it.
    annotations: Vec<(usize, Mark)>,
}

impl<'a> JsOutliner<'a> {
    fn read(&mut self, call: &Call<'a>) {
        if let Some(mark) = annotation(call) {
            self.annotations.push((call.node.bytes().start, mark));
        } else if let [base, "extend", ..] = call.words[..] {
            let is_test = base == "base" || self.kind_of(base) == Some(Kind::Test);
            let declarator = call.node.parent().filter(|_| is_test);
            self.extended
                .extend(declarator.map(|declarator| declarator.field_text("name")));
        } else {
            self.outline.extend(self.definition(call));
        }
    }

    fn read_alias(&mut self, declaration: Node<'a>) {
        let Some(name) = declaration.field("name") else {
            return;
        };
        if let Some(alias) = declaration.field("alias") {
            return self.add_alias(alias.text(), vec![name.text()]);
        }
        // Of `linux ? test.fails : test` either may run, so it has the modifiers of both.
        let mut words = Vec::new();
        let mut pending = Vec::from_iter(declaration.field("value"));
        while let Some(value) = pending.pop() {
            if value.is_any(&["ternary_expression", "parenthesized_expression"]) {
                let branches = value
                    .parts()
                    .filter(|part| part.role() != Some("condition"));
                pending.extend(branches);
            } else if let Some(more) = words_of(value) {
                let skipped = usize::from(!words.is_empty());
                words.extend(self.spelled_out(&more).into_iter().skip(skipped));
            }
        }
        if !name.is("object_pattern") {
            return self.add_alias(name.text(), words);
        }
        for part in name.parts().filter(|_| words.len() < MAX_WORDS) {
            let [key, alias] = ["key", "value"].map(|role| part.field(role).unwrap_or(part).text());
            self.add_alias(alias, [&words[..], &[key]].concat());
        }
    }

    fn add_alias(&mut self, name: &'a str, mut words: Vec<&'a str>) {
        words.dedup();
        if let Some((function, modifiers)) = words.split_first()
            && self.kind_of(function).is_some()
            && modifiers.len() < MAX_WORDS
            && modifiers.iter().all(|word| is_a_modifier(word))
        {
            self.aliases.insert(name, words);
        }
    }

    fn spelled_out(&self, words: &[&'a str]) -> Vec<&'a str> {
        match words.first().and_then(|first| self.aliases.get(first)) {
            Some(start) => [start, &words[1..]].concat(),
            None => words.to_vec(),
        }
    }

    fn kind_of(&self, function: &str) -> Option<Kind> {
        if GROUPS.contains(&function) {
            Some(Kind::Group)
        } else {
            (TESTS.contains(&function) || self.extended.contains(function)).then_some(Kind::Test)
        }
    }

    /// What the call defines, and the words that modify it.
    fn defined<'c>(&self, call: &'c Call<'a>) -> Option<(Kind, &'c [&'a str])> {
        let (function, rest) = call.words.split_first()?;
        if let Some(kind) = self.kind_of(function) {
            let is_group = rest.contains(&"describe");
            return Some((if is_group { Kind::Group } else { kind }, rest));
        }
        match (*function, rest) {
            ("Deno", ["test", modifiers @ ..]) => Some((Kind::Test, modifiers)),
            // `pattern.test(text)` has no body.
            _ if !call.has_callback() => None,
            (_, ["test"]) | ("t", ["step"]) => Some((Kind::Test, &[])),
            ("t" | "tap", ["skip" | "todo" | "only"]) => Some((Kind::Test, rest)),
            _ => None,
        }
    }

    fn definition(&self, call: &Call<'a>) -> Option<Definition> {
        let (kind, modifiers) = self.defined(call)?;
        if !modifiers.iter().all(|word| is_a_modifier(word)) {
            return None;
        }
        let (name, written) = name(call)?;
        let mut definition = Definition::new(kind, &name, call.node.span(), written.bytes());
        let options = call.options().filter(|(_, value)| value.text() != "false");
        let marks = options.filter_map(|(key, _)| mark_of(key));
        definition.mark_if(Mark::Skip, call.words[0].starts_with('x'));
        definition.mark(modifiers.iter().filter_map(|word| mark_of(word)));
        definition.mark(marks.filter(|mark| *mark != Mark::Parametrised));
        if definition.has(Mark::Parametrised) {
            let placeholders = pattern!(r"%[psdifjoOc#$%]|\$[A-Za-z0-9_#]+(\.[A-Za-z0-9_]+)*");
            let filled = |found: &regex::Captures<'_>| if &found[0] == "%%" { "%" } else { "\0" };
            definition.pattern = placeholders.replace_all(&name, filled).into_owned();
        }
        definition.is_certain = self.always_runs(call.node);
        Some(definition)
    }

    /// Whether the call is a plain statement of the file, or of the body of the group around it.
    fn always_runs(&self, call: Node<'_>) -> bool {
        let Some(outer) = call.ancestors().find(|outer| !outer.is_any(&UNCONDITIONAL)) else {
            return true;
        };
        let is_its_group = |caller| self.outline.is_directly_in(call, caller);
        outer.is_any(&FUNCTIONS)
            && !self.may_have_returned.contains(&outer.id())
            && outer.grandparent().is_some_and(is_its_group)
    }
}

/// The title, and where it is written. node and Deno also take it from an object or a function.
fn name<'a>(call: &Call<'a>) -> Option<(String, Node<'a>)> {
    let first = *call.arguments.first()?;
    if first.is("object") {
        let (_, value) = call.options().find(|(key, _)| *key == "name")?;
        return Some((title(value), value));
    }
    if first.is_any(&FUNCTIONS) {
        let name = first.field("name")?;
        return Some((name.text().to_owned(), name));
    }
    let title = title(first);
    (call.arguments.len() > 1 || !title.starts_with(HOLE)).then_some((title, first))
}

fn is_a_modifier(word: &str) -> bool {
    NEUTRAL.contains(&word) || mark_of(word).is_some()
}

fn mark_of(word: &str) -> Option<Mark> {
    match word {
        "skip" | "skipIf" | "runIf" | "if" | "ignore" | "fixme" => Some(Mark::Skip),
        "todo" | "todoIf" => Some(Mark::Todo),
        "fail" | "fails" | "failing" | "failingIf" | "expectFailure" => Some(Mark::ExpectedFailure),
        "each" | "for" => Some(Mark::Parametrised),
        _ => None,
    }
}

/// The mark of Playwright's `test.fail()` or node's `t.todo()`, which define nothing.
fn annotation(call: &Call<'_>) -> Option<Mark> {
    let starts_with_title = call.written_title().is_some();
    let mut later = call.arguments.iter().skip(1);
    let has_body = later.any(|argument| !argument.is_any(&STRINGS));
    match call.words[..] {
        ["test", word @ ("skip" | "fixme" | "fail")] if !starts_with_title && !has_body => {
            mark_of(word)
        }
        ["testInfo", word @ ("skip" | "fixme" | "fail")] | ["test", "info", word] => mark_of(word),
        ["t" | "this", word @ ("skip" | "todo")] if !has_body => mark_of(word),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::{outline, sketch};

    #[test]
    fn titles_keep_their_text_and_have_holes_for_what_is_computed() {
        let source = r#"
describe("two  spaces\tand \u00e9", () => {
  it('a ' + name + `b ${c}`, () => {});
  it.each<[number]>([[1]])("accepts %i of $a.b, 100%%", () => {});
  test.skip.each`a`("row $a", () => {});
  /a/.test(text); pattern.test(text); other.it("no", () => {});
});"#;
        let group = "two  spaces\tand é";
        let expected = [
            format!("{group}/"),
            format!("{group} > a …b …?"),
            format!("{group} > accepts … of …, 100% Parametrised"),
            format!("{group} > row … Skip Parametrised"),
        ];
        assert_eq!(sketch("a.ts", source), expected);
        assert_eq!(
            outline("a.ts", source).definitions[2].name,
            "accepts %i of $a.b, 100%%"
        );
    }

    #[test]
    fn a_modifier_counts_under_another_name() {
        let source = r#"
import { test as check } from "vitest";
const broken = check.fails, onLinux = linux ? it : (broken);
const { failing: known, todo } = test;
const title = suite.title;
check("a", () => {}); broken("b", () => {}); onLinux("c", () => {});
known.each([1])("d", () => {}); todo("e"); title("no", () => {});"#;
        let expected = [
            "a",
            "b ExpectedFailure",
            "c ExpectedFailure",
            "d ExpectedFailure Parametrised",
            "e Todo",
        ];
        assert_eq!(sketch("a.ts", source), expected);
    }

    #[test]
    fn jsx_text_opens_no_comment_or_string() {
        let source = "test('a', () => <p>image/* isn't</p>);\ntest.todo('b');";
        assert_eq!(sketch("a.js", source), ["a", "b Todo"]);
    }

    #[test]
    fn playwright_marks_a_test_from_inside() {
        let source = r#"
const mine = base.extend({});
test.describe.serial("cart", () => {
  test.skip(({ browserName }) => browserName === "webkit", "not there");
  test.beforeEach(() => {});
  test("a", async () => { test.fail(); await test.step("no test", () => {}); });
  test.fail("b", async () => {});
  mine("c", { tag: "@x" }, async ({}, testInfo) => { testInfo.fail(slow, "why"); });
});"#;
        let expected = [
            "cart/ Skip",
            "cart > a ExpectedFailure",
            "cart > b ExpectedFailure",
            "cart > c ExpectedFailure",
        ];
        assert_eq!(sketch("a.ts", source), expected);
    }

    #[test]
    fn the_spellings_of_other_runners() {
        let source = r#"
Deno.test({ name: "a", ignore: true, fn() {} });
Deno.test(async function b(t) { await t.step("c", () => {}); });
test("d", { todo: true, skip: false }, (t) => { t.test("e", (t) => { t.todo("later"); }); });
tap.test("f", (t) => { t.fail("an assertion"); });
test.serial.failing("g", (t) => {});
test.if(linux)("h", () => {});
xit("i");"#;
        let expected = [
            "a Skip",
            "b",
            "b > c?",
            "d Todo",
            "d > e? Todo",
            "f",
            "g ExpectedFailure",
            "h Skip",
            "i Skip",
        ];
        assert_eq!(sketch("a.mjs", source), expected);
    }

    #[test]
    fn conditions_loops_and_helpers_make_a_test_uncertain() {
        let source = r#"
if (linux) it("a", () => {});
function shared() { it("b", () => {}); }
describe("c", function () {
  rows.forEach(() => { it("d", () => {}); });
  it("e", () => { return 1; });
  it("f", () => {});
  if (windows) return;
  it("g", () => {});
});"#;
        assert_eq!(
            sketch("a.js", source),
            ["a?", "b?", "c/", "c > d?", "c > e", "c > f", "c > g?"]
        );
    }
}
