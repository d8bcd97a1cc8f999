// FABLE_FUZZ_RUNS makes this longer.
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventsIn } from '../../src/consult/adapter.js';
import { parseHookInput } from '../../src/core/agents/protocols.js';
import { parseConfig } from '../../src/core/config/config.js';
import { parseSet } from '../../src/core/config/set.js';
import { parseTestMap } from '../../src/core/config/test-map.js';
import { FableError } from '../../src/core/model/errors.js';
import { GUARDS } from '../../src/core/model/guards.js';
import { parsePlan } from '../../src/core/plan/parse.js';
import { scanSource } from '../../src/core/specs/read.js';
import { readReport } from '../../src/core/test-reports/read.js';
import { parsePushInput, parseReceiveInput } from '../../src/hooks/push-input.js';
import { decodeRecord } from '../../src/store/decode.js';
import { draft, stamp } from '../../src/store/draft.js';
import { findingsOf } from '../support/sources.js';

const OID = 'a'.repeat(40);
const PLAN =
  '# Goal\n\nRisk: high\n\n## Acceptance criteria\n\n- **AC-1:** Given `a`, **then** b {test, tier=x}\n  - more\n  ```\n  code\n  ```\n<!-- note -->\n## Scope\n\n- `src/**`\n\n## Dependencies\n\n- left-pad\n\n## Test Plan\n\n| AC-1 | a.js: title |\n';
const SPEC =
  '# Spec\n### Requirement: A\nIt SHALL.\n#### Scenario: AC-1: B {test}\n- **WHEN** c\n**User Story:** d\n**Acceptance Criteria:**\n1.1 e\n\n**Acceptance Scenarios**:\n1. **Given** f\n- **FR-001**: g\n';
const SOURCES = {
  'a.test.js': "test.each([1])('a', () => { expect(f(`b`, /b/)).toBe(1); }); // c\n",
  'test_a.py': '@pytest.mark.skip\ndef test_a():\n    """b"""\n    assert f("c") == 1  # noqa\n',
  'a_test.go': 'func TestA(t *testing.T) { t.Skip(`b`); /* c */ t.Fatal("d") }\n',
  'tests/a.rs': '#[test]\n#[ignore]\nfn a() { assert_eq!(r#"b"#, \'c\'); }\n',
  'ATest.java': '@Test @Disabled void a() { assertEquals("b", c); }\n',
  'package.json':
    '{"scripts": {"test": "jest || true"}, "jest": {"coverageThreshold": {"lines": 9}}, "dependencies": {"a": "1"}}',
  'requirements.txt': 'a[b]==1.0 ; python_version < "3"\n-e git+https://example.com/c#egg=c\n',
  'go.mod': 'module a\nrequire (\n\texample.com/b v1.0.0\n)\n',
  'Cargo.toml': '[dependencies]\na = { version = "1" }\n',
  '.github/workflows/a.yml': 'on: push\njobs:\n  a:\n    steps:\n      - run: npm test\n        env: { TOKEN: "b" }\n',
};
const reports = readdirSync('tests/fixtures/reports', { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => readFileSync(`${entry.parentPath ?? entry.path}/${entry.name}`));
const head = { commit: OID, tree: OID, content: OID };
const run = draft(
  {
    kind: 'run',
    ...stamp(),
    nonce: '',
    at: '',
    head,
    type: 'test',
    provenance: 'ad-hoc',
    outcome: 'passed',
    lines: [],
  },
  {},
);

const PARSERS = {
  plan: [[PLAN], (bytes) => parsePlan('a.md', bytes)],
  ...Object.fromEntries(
    ['kiro', 'openspec', 'spec-kit'].map((format) => [format, [[SPEC], (bytes) => scanSource('a.md', bytes, format)]]),
  ),
  config: [
    ['{"checks": {"a": {"type": "test", "command": "b", "reports": ["c"]}}, "exempt": ["d/**"], "guards": ["scope"]}'],
    parseConfig,
  ],
  map: [['{"AC-1": {"tests": [{"name": "a", "file": "b"}], "code": ["c"]}}'], parseTestMap],
  set: [['{"repositories": {"a": {"path": "../a", "branch": "main"}}}'], parseSet],
  record: [[[...run.files.values()].at(-1)], decodeRecord],
  report: [reports, readReport],
  'pre-push input': [[`HEAD ${OID} refs/heads/a ${OID}\n`], (bytes) => parsePushInput(String(bytes))],
  'pre-receive input': [[`${OID} ${OID} refs/heads/a\n`], (bytes) => parseReceiveInput(String(bytes))],
  'agent hook input': [
    ['{"cwd": "/a", "tool_input": {"patchText": "*** Add File: b\\n"}}'],
    (bytes) => parseHookInput(String(bytes)),
  ],
  'agent output': [['banner\n{"type": "result"}\n[{"a": 1}]\n'], (bytes) => eventsIn(String(bytes))],
  ...Object.fromEntries(
    Object.entries(SOURCES).map(([path, text]) => [
      `a diff of ${path}`,
      [
        [text],
        (bytes) => Promise.all(GUARDS.map((guard) => findingsOf(guard, { [path]: text }, { [path]: String(bytes) }))),
      ],
    ]),
  ),
};

const noise = fc.oneof(
  fc.constantFrom(...' \n\r\t\0"\'`*_#<>{}[]()\\|:,-/'),
  fc.constantFrom('null', '1e999', '"__proto__"'),
  fc.uint8Array({ maxLength: 4 }),
);
/** Replaces a stretch, or repeats one: that is what makes a careless pattern slow. */
const edits = fc.array(
  fc.record({
    at: fc.nat(),
    length: fc.nat(12),
    text: fc.option(noise, { freq: 2 }),
    times: fc.constantFrom(1, 1, 1, 2, 100, 20_000),
  }),
  { minLength: 1, maxLength: 3 },
);

function mutated(seed, changes) {
  return changes.reduce((bytes, { at, length, text, times }) => {
    const from = at % (bytes.length + 1);
    const piece = text === null ? bytes.subarray(from, from + length) : Buffer.from(text);
    return Buffer.concat([bytes.subarray(0, from), ...Array(times).fill(piece), bytes.subarray(from + length)]);
  }, Buffer.from(seed));
}

// Caps against a hang, far above what any of these inputs needs.
const MOST_CPU_SECONDS = Number(process.env.FABLE_FUZZ_SECONDS ?? 10);
const MOST_KILOBYTES = 500_000;

test.each(Object.keys(PARSERS))('%s, garbled, is read or clearly refused', async (name) => {
  const [seeds, parse] = PARSERS[name];
  await parse(Buffer.from(seeds[0]));
  const peakBefore = process.resourceUsage().maxRSS;
  const property = fc.asyncProperty(fc.constantFrom(...seeds), edits, async (seed, changes) => {
    const before = process.cpuUsage();
    try {
      await parse(mutated(seed, changes));
    } catch (error) {
      if (!(error instanceof FableError)) throw error;
      expect(error.message.length).toBeLessThan(10_000);
    }
    expect(process.cpuUsage(before).user / 1e6).toBeLessThan(MOST_CPU_SECONDS);
  });
  await fc.assert(property, { numRuns: Number(process.env.FABLE_FUZZ_RUNS ?? 15), endOnFailure: true });
  // Other tests have run in this process, so only the growth is this parser's.
  expect(process.resourceUsage().maxRSS - peakBefore).toBeLessThan(MOST_KILOBYTES);
});
