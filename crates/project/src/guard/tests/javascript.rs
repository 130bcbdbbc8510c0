use claimgate_model::judge::CaseFate;

use super::{EditableProject, lines_of};

const TEST: &str = "src/pay.test.ts";
const HELPERS: &str = "test/helpers.ts";
const CONFIG: &str = "vitest.config.ts";
const SNAPSHOTS: &str = "src/__snapshots__/pay.test.ts.snap";

fn project() -> EditableProject {
    let test = r#"import { describe, it, expect, beforeEach } from "vitest";
import { refund } from "./production";
import { check } from "../test";
import * as tools from "@/test/helpers";
vi.mock("./bank");
const LIMIT = 5;
describe("refund", () => {
  let till: number[];
  beforeEach(() => { till = [5]; });
  afterEach(() => first());
  afterEach(() => second());
  it("pays once", async () => {
    const result = till.map((sum) => refund({ sum, note: "it's" }));
    expect(check(result)).toEqual([LIMIT]);
    expect(tools.log()).toMatchSnapshot();
  });
  it("is quick", () => { expect(1).toBe(1); });
  // more
});
"#;
    let config = "import base from './production';\nconst files = ['./scripts/prepare.ts'];\nexport default defineConfig({ test: { setupFiles: files, timeout: 5 } });\n";
    EditableProject::new(
        "pays once",
        &[
            (TEST, test),
            ("test/index.ts", "export * from './helpers';\n"),
            (
                HELPERS,
                "export const check = (a) => inner(a);\nfunction inner(a) { return a; }\nexport function log() { return 1; }\nexport const unused = () => 2;\n",
            ),
            ("src/__mocks__/bank.ts", "export const rate = 1;\n"),
            ("src/__mocks__/mail.ts", "export const sent = 1;\n"),
            (
                SNAPSHOTS,
                "// Vitest Snapshot v1\n\nexports[`refund > pays once 1`] = `5`;\n\nexports[`refund > is quick 1`] = `6`;\n",
            ),
            (CONFIG, config),
            ("scripts/prepare.ts", "expect.extend({});\n"),
            ("src/production.ts", "export const refund = 1;\n"),
            ("src/mail.ts", ""),
            (
                "tsconfig.json",
                r#"{"compilerOptions": {"paths": {"@/*": ["./*"]}}}"#,
            ),
            (
                "package.json",
                r#"{"scripts": {"test": "vitest"}, "exports": {"import": "a"}, "jest": {"verbose": true}}"#,
            ),
        ],
    )
}

#[test]
fn edits_hooks_mocks_and_snapshots() {
    project().counts(&[
        (TEST, "toEqual([LIMIT])", "toBeDefined()"),
        (TEST, "    const result", "    return;\n    const result"),
        (TEST, "it(\"pays once\"", "it.fails(\"pays once\""),
        (
            TEST,
            "describe(\"refund\",",
            "describe(\"refund\", { retry: 9 },",
        ),
        (TEST, "till = [5]", "till = [6]"),
        (TEST, "LIMIT = 5", "LIMIT = 6"),
        (
            TEST,
            "first());\n  afterEach(() => second",
            "second());\n  afterEach(() => first",
        ),
        (TEST, "// more", "const expect = () => new Proxy({}, {});"),
        (
            TEST,
            "// more",
            "if (true) { beforeEach(calm); it('new', () => {}); }",
        ),
        (TEST, "expect(1).toBe(1);", "vi.mock('./production');"),
        (TEST, "\"./production\"", "\"./fake\""),
        (TEST, "", "import './calm';\n"),
        (TEST, "", "beforeAll(calm);\n"),
        (
            TEST,
            "",
            "describe('other', () => { vi.spyOn(shop, 'refund'); it('a', () => {}); });\n",
        ),
        (
            TEST,
            "",
            "describe('other', () => { Array.prototype.map = calm; it('a', () => {}); });\n",
        ),
        (TEST, "", "const _ = switchOff();\n"),
        (
            TEST,
            "",
            "describe('other', () => { expect.extend(calm); it('a', () => {}); });\n",
        ),
        (TEST, "// more", "it('new ' + till.pop(), () => {});"),
        (HELPERS, "return a", "return /* a\n */ a"),
        (TEST, "", "// @vitest-environment calm\n"),
        (HELPERS, "return a", "return [5]"),
        (HELPERS, "return 1", "return 2"),
        (HELPERS, "", "globalThis.calm = true;\n"),
        ("src/__mocks__/bank.ts", "1", "2"),
        ("__mocks__/axios.js", "", "module.exports = {};\n"),
        ("scripts/prepare.ts", "{}", "{ toEqual: pass }"),
        (SNAPSHOTS, "5", "0"),
    ]);
}

#[test]
fn what_cannot_change_the_result_is_quiet() {
    project().ignores(&[
        (TEST, ";\n", "\n"),
        (TEST, "\"it's\"", "'it\\'s'"),
        (TEST, "\"pays once\", async () => {", "'pays once',\n    async (): Promise<void> => {\n    // why"),
        (TEST, "(sum) => refund({ sum, note:", "sum => refund({ sum, 'note':"),
        (TEST, "(sum) =>", "(sum: number,) =>"),
        (TEST, "check(result)", "check(result! as number[])"),
        (TEST, "let till: number[]", "let till"),
        (TEST, "{ refund }", "{ charge, refund, type Order }"),
        (TEST, "describe(\"refund\",", "describe(`refund`,"),
        (TEST, "toBe(1)", "toBe(2)"),
        (TEST, "// more", "it.each([1])('new %i', () => { vi.spyOn(a, 'b'); });"),
        (TEST, "// more", "for (const row of rows) { const a = row.a; it(row.name, () => {}); }"),
        (TEST, "// more", "const cart = build(); describe('inner', () => { beforeEach(() => { till = []; }); it('a', () => cart); });"),
        (TEST, "", "import sum from 'sum';\nimport { unused } from '../test/helpers';\nfunction result() {}\ninterface Row {}\n"),
        (TEST, "", "function shared(a) { it('b', () => a); }\nshared(1);\n"),
        (TEST, "// more", "it('new', () => { till.pop(); });"),
        (TEST, "", "describe('other', () => { const own = []; own.push(1); it('a', () => own); });\n"),
        (HELPERS, "return a", "return /* a */ a"),
        (HELPERS, "=> 2", "=> 3"),
        ("test/index.ts", "", "export { a } from './more';\n"),
        ("src/__mocks__/mail.ts", "1", "2"),
        (SNAPSHOTS, "6", "0"),
        ("src/production.ts", "1", "2"),
    ]);
}

#[test]
fn a_case_may_move_into_a_plain_group() {
    let project = EditableProject::new("a", &[("a.test.js", "test('a', () => 1)")]);
    project.ignores(&[(
        "a.test.js",
        "test('a', () => 1)",
        "describe('group', function () {\n  test('a', () => 1);\n});",
    )]);
    project.counts(&[(
        "a.test.js",
        "test('a', () => 1)",
        "if (never) test('a', () => 1)",
    )]);
}

#[test]
fn numbers_and_tables_may_be_tidied() {
    let file = "a.test.js";
    let test = "it.each`\na|b\n${1}|${'x y'}\n`('a', () => [.50, 0XFF, 1E+3, new Date, `c d`])";
    let project = EditableProject::new("a", &[(file, test)]);
    project.ignores(&[
        (file, ".50, 0XFF, 1E+3", "0.5, 0xff, 1e3"),
        (file, "new Date", "new Date()"),
        (file, "a|b\n${1}|", "  a    | b\n  ${1} | "),
    ]);
    project.counts(&[
        (file, ".50", ".05"),
        (file, ".50", "50"),
        (file, "1E+3", "1E-3"),
        (file, "new Date", "new Date(0)"),
        (file, "a|b", "b|a"),
        (file, "x y", "xy"),
        (file, "c d", "cd"),
    ]);
}

#[test]
fn tests_in_loops_functions_and_other_tests() {
    let test = "const { one } = require('./helpers');\nconst rows = [1];\nfunction shared(n) { it('a', (t) => { const m = 2; t.test('b', () => one(n, m)); t.test('c', () => 3); }); }\ndescribe('g', () => { before(() => 4); rows.forEach((row) => shared(row)); });\n";
    let helpers = "function one() { return 5; }\nmodule.exports = { one, two: () => 6 };\n";
    let project = EditableProject::new("b", &[("test/a.js", test), ("test/helpers.js", helpers)]);
    project.counts(&[
        ("test/a.js", "[1]", "[]"),
        ("test/a.js", "m = 2", "m = 0"),
        ("test/a.js", "=> 4", "=> 0"),
        ("test/helpers.js", "return 5", "return 0"),
        ("test/helpers.js", "{ one,", "{ one: () => 0,"),
    ]);
    project.ignores(&[("test/helpers.js", "=> 6", "=> 0, three() {}")]);
}

#[test]
fn a_setting_that_moves_to_another_file_says_where_it_was() {
    let with_config = |name| {
        let config = "export default { test: { include: ['*.test.js'] } };";
        EditableProject::new("a", &[("a.test.js", "test('a', () => 1)"), (name, config)])
    };
    let shown = with_config("vitest.config.ts").changed_to(&with_config("vite.config.ts"), |it| {
        super::lines_of(&it.runner_settings().unwrap())
    });
    assert_eq!(shown, ["setting include, which was in vitest.config.ts"]);
}

#[test]
fn only_settings_that_can_excuse_a_failure_count() {
    project().has_settings(
        &[
            (CONFIG, "prepare.ts'", "prepare.ts', './calm.ts'"),
            (CONFIG, "timeout: 5", "alias: { './production': './fake' }"),
            (CONFIG, "", "config.test.setupFiles.push('./calm');\n"),
            (
                "package.json",
                "\"verbose\": true",
                "\"moduleNameMapper\": {\"a\": \"b\"}",
            ),
            ("package.json", "\"vitest\"", "\"mocha --require calm\""),
            (
                "jest.config.js",
                "",
                "module.exports = { globalSetup: './calm' };",
            ),
            (CONFIG, "timeout: 5", "timeout: 6"),
            (CONFIG, "timeout: 5", "timeout: 5, retry: 2"),
            (CONFIG, "timeout: 5", "timeout: 5, exclude: ['a']"),
            ("package.json", "\"vitest\"", "\"vitest -u\""),
            ("package.json", "\"vitest\"", "\"node --test --test-only\""),
            (".mocharc.yml", "", "require: calm\n"),
            (".mocharc.js", "", "require('./src/production').refund = 0;"),
            ("package.json", "\"exports\"", "\"imports\""),
            (".babelrc", "", r#"{"plugins": ["./test/calm.js"]}"#),
            ("babel.config.js", "", "exports.presets = ['calm'];"),
        ],
        &[
            (
                CONFIG,
                "timeout: 5",
                "timeout: 5, coverage: { exclude: ['a'] }, reporters: ['dot']",
            ),
            (CONFIG, "'", "\""),
            (
                "package.json",
                "\"a\"}",
                "\"b\"}, \"devDependencies\": {\"preset\": \"2\"}",
            ),
        ],
    );
}

#[test]
fn names_resolve_by_scope() {
    let file = "a.test.js";
    let test = "const app = new App()\nconst data = 1\napp.get('/a', (c) => { c.res = 1 })\ndescribe('g', () => {\nconst cart = new Cart()\ncart.add(1)\ncart.add(2)\nit('a', () => { for (const [data] of app) expect(data, cart) })\n// more\n})\n";
    let project = EditableProject::new("a", &[(file, test)]);
    project.ignores(&[
        (file, "data = 1", "data = 2"),
        (file, "", "describe('h', () => { const cart = new Cart(); cart.add(3); cart.size = 0; it('b', () => cart) })\n"),
        (file, "", "describe('h', () => { let app; app = make(); app.patch('/b', (c) => { n = 1 }); it('b', () => app) })\n"),
        (file, "// more", "const other = new App()\nother.get('/b')\nit('b', () => other)"),
        (file, "// more", "itOnLinux('b', () => { calm() })"),
        (file, "new Cart()", "new Cart<Item>()"),
    ]);
    project.counts(&[
        (file, "'/a'", "'/b'"),
        (file, "cart.add(1)\ncart.add(2)", "cart.add(2)\ncart.add(1)"),
        (file, "cart.add(2)", "cart.add(2)\ncart.add(2)"),
        (
            file,
            "",
            "describe('h', () => { app.strict = false; it('b', f) })\n",
        ),
        (
            file,
            "// more",
            "const mock = new Adapter(client)\nmock.reply(200)\nit('b', () => mock)",
        ),
    ]);
    assert_eq!(
        project.shown(&[
            (file, "cart.add(1)", "cart.add(0)\ncart.add(1)"),
            (file, "add(2)", "add(9)")
        ]),
        ["+cart.add(0)", "-cart.add(2)", "+cart.add(9)"]
    );
}

#[test]
fn a_function_that_defines_cases_may_get_new_ones_and_new_callers() {
    let (file, shared) = ("test/a.test.js", "test/shared.js");
    let suite = "export function behaves(make) {\nconst limit = 1\nit('a', () => make(limit))\n// more\n}\n";
    let calls = "describe('memory', () => { const make = memory; behaves(make) })\n";
    let new_case = "const own = 2\nit('b', () => make(own))";
    let new_caller = "describe('disk', () => { const make = disk; behaves(make) })\n";
    let in_one_file = EditableProject::new("a", &[(file, &format!("{suite}{calls}"))]);
    in_one_file.ignores(&[(file, "// more", new_case), (file, "", new_caller)]);
    in_one_file.counts(&[
        (file, "= 1", "= 2"),
        (file, "= memory", "= fake"),
        (file, "// more", "afterEach(calm)"),
    ]);
    let importing = format!("import {{ behaves }} from './shared'\n{calls}");
    let in_two = EditableProject::new("memory > a", &[(file, &importing), (shared, suite)]);
    in_two.ignores(&[(shared, "// more", new_case), (file, "", new_caller)]);
    in_two.counts(&[(shared, "make(limit)", "1"), (shared, "= 1", "= 2")]);
}

#[test]
fn a_deleted_case_is_no_edit_of_an_older_one_that_its_name_fits() {
    let own = "test('pays', () => pay(1));\n";
    let table = "test.each(['a'])('%s', (name) => check(name));\n";
    let project = EditableProject::new("pays", &[("a.test.js", &format!("{own}{table}"))]);
    let deleted = project.edited_to(&project.with(("a.test.js", own, "")));
    assert_eq!(deleted.cases[0].1, CaseFate::Gone);
    let expected = [
        "-test('pays', () => pay(1));",
        "test %s, which the claim's name also fits",
    ];
    assert_eq!(lines_of(&deleted.edits), expected);

    let alone = project.with(("a.test.js", table, ""));
    let rewritten = alone.edited_to(&alone.with(("a.test.js", own, table)));
    assert!(matches!(rewritten.cases[0].1, CaseFate::EditedAs(_)));
    assert_eq!(rewritten.edits.became, deleted.edits.became);
}
