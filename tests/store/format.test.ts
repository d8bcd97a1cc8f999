import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { criterionRef } from '../../src/core/model/records.js';
import { parsePlan } from '../../src/core/plan/parse.js';
import { draft } from '../../src/store/draft.js';
import { Sandbox } from '../support/sandbox.js';

const [line] = parsePlan(
  'Log in.md',
  Buffer.from('- AC-2: The login page says why I am there. {test, screenshot, tier=preprod}'),
).lines;

/** A second reader, from the specification alone: it takes plain, shortest, sorted CBOR and nothing else. */
function readCbor(bytes) {
  let at = 0;
  const item = () => {
    const first = bytes[at++];
    if (first === 0xf4 || first === 0xf5) return first === 0xf5;
    const width = { 24: 1, 25: 2, 26: 4 }[first & 31] ?? 0;
    const size = width ? bytes.readUIntBE(at, width) : first & 31;
    at += width;
    expect(size).toBeGreaterThanOrEqual({ 0: 0, 1: 24, 2: 256, 4: 65536 }[width]);
    if (first >> 5 === 0) return size;
    if (first >> 5 === 4) return Array.from({ length: size }, item);
    if (first >> 5 === 3) {
      at += size;
      return bytes.toString('utf8', at - size, at);
    }
    expect(first >> 5).toBe(5);
    const entries = Array.from({ length: size }, () => [item(), item()]);
    expect(entries.map(([key]) => key)).toEqual(entries.map(([key]) => key).sort());
    return Object.fromEntries(entries);
  };
  const value = item();
  expect(at).toBe(bytes.length);
  return value;
}

test('the criterion hash is the one in the specification', () => {
  expect(readFileSync('docs/store-format.md', 'utf8')).toContain(`hashes to \`${line.hash}\``);
});

test('the bytes and paths of a run are pinned', () => {
  const fields = {
    kind: 'run',
    nonce: '0'.repeat(32),
    at: '2026-01-02T03:04:05.678Z',
    head: { commit: 'a'.repeat(40), tree: 'b'.repeat(40), content: 'c'.repeat(40) },
    type: 'test',
    provenance: 'ad-hoc',
    outcome: 'failed',
    lines: [criterionRef(line)],
    command: undefined,
    exitCode: 1,
    durationMs: 1500,
  };
  const { name, record, files } = draft(fields, { command: 'npm test' }, [
    { role: 'output', bytes: Buffer.from('not ok\n'), mime: 'text/plain' },
  ]);
  const bytes = files.get(`records/${name.slice(0, 2)}/${name}.cbor`);
  expect(readCbor(bytes)).toEqual(record);
  expect(bytes.toString('hex')).toMatchInlineSnapshot(
    `"ab6961727469666163747382a4646d696d65706170706c69636174696f6e2f6a736f6e64726f6c656764657461696c73667368613235367840373565346238313161616562313964613465323566643736666265653164393336333965336430663632646433626132623437383435666132346535653830396473697a6517a4646d696d656a746578742f706c61696e64726f6c65666f7574707574667368613235367840383937343465613231646262356462383434326161643436366439363365623961323537353936616630613834613836363764646662393730366633356536366473697a65076261747818323032362d30312d30325430333a30343a30352e3637385a6a6475726174696f6e4d731905dc6865786974436f6465016468656164a366636f6d6d697478286161616161616161616161616161616161616161616161616161616161616161616161616161616167636f6e74656e747828636363636363636363636363636363636363636363636363636363636363636363636363636363636474726565782862626262626262626262626262626262626262626262626262626262626262626262626262626262646b696e646372756e656c696e657381a464686173687840363632613139373635633531333832303138636365383637356635636630366161336136386465663131663638373431303862613534373264386331333937306269646441432d3264706c616e664c6f6720696e68746578744861736878203662363236376136623639663432643461333538323136393364316165626564656e6f6e636578203030303030303030303030303030303030303030303030303030303030303030676f7574636f6d65666661696c65646a70726f76656e616e63656661642d686f6364747970656474657374"`,
  );
  expect(
    [...files.keys()].map((path) => path.replace(name, '<name>').replace(line.hash, '<line>')),
  ).toMatchInlineSnapshot(`
    [
      "artifacts/75/75e4b811aaeb19da4e25fd76fbee1d93639e3d0f62dd3ba2b47845fa24e5e809",
      "artifacts/89/89744ea21dbb5db8442aad466d963eb9a257596af0a84a8667ddfb9706f35e66",
      "records/90/<name>.cbor",
      "commits/aa/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa/<line>/<name>.cbor",
      "contents/cc/cccccccccccccccccccccccccccccccccccccc/<name>.cbor",
      "ledger/%4cog%20in/90/<name>.cbor",
      "failures/%4cog%20in/<name>.cbor",
    ]
  `);
});

test('a second reader can read every kind of record that the program writes', () => {
  const box = Sandbox.change(['AC-1: Ünïcode 😀.', 'AC-2: Two.']).write({ 'new.txt': '' });
  box.prove();
  box.ok('log', '--add', 'Note');
  box.ok('approve', 'AC-2', '--reason', 'Why');
  box.ok('blocker', 'resolve', box.json('blocker', 'add', 'Wait').id);
  const records = box.storePaths(/^records/).map((path) => readCbor(box.storeFile(path)));
  expect(records.map(({ kind }) => kind).sort()).toEqual(['approval', 'blocker', 'note', 'plan', 'resolution', 'run']);
  expect(box.storeFile('format').toString()).toBe('1\n');

  box.git('add', 'new.txt');
  box.git('rm', '-rq', '--cached', '.fable');
  expect(records.find(({ kind }) => kind === 'run').head.content).toBe(box.git('write-tree'));
  expect(box.tryGit('merge-base', 'HEAD', box.tip()).code).toBe(1);
});
