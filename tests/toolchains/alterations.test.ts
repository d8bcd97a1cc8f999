// Probed and altered code must build, and do what we say. Each language's compiler or interpreter is the judge.

import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { faultsOf } from '../../src/core/toolchains/syntax/faults.js';
import { withReplaced } from '../../src/core/toolchains/syntax/nodes.js';
import { withProbes } from '../../src/core/toolchains/syntax/probes.js';
import { Sandbox, scratchFolder } from '../support/sandbox.js';
import { analysisOf } from '../support/sources.js';
import { GO_ENV, lacks } from '../support/tools.js';

// Each program prints one line for each of its calls. `main` and `traced` are not altered.
const LANGUAGES = {
  'main.py': {
    probe: 'python3 --version',
    run: 'python3 main.py',
    source: `"""Docs."""
from __future__ import annotations
from contextlib import contextmanager
kib = lambda n: n * 1024 if n else n or -1
def none(): return None
def find(items):
    for item in items:
        if item < 0:
            return item
        elif item > 9 and any(map(lambda n: n, items)):
            match item:
                case 10: break
def counted():
    yield 1
@contextmanager
def entered():
    yield 2
def twice(f):
    return lambda: 2 * f()
def scaled(n):
    def traced(f):
        return lambda: n * f()
    return traced
class Big(Exception):
    def __init__(self, size):
        text = f"{size if size else 0} is big"
        super().__init__(text)
        self.size = size
    def __repr__(self):
        """Docs."""
        return "Big"
def main():
    with entered() as value:
        for each in (kib(1), none(), find([10]), list(counted()), value, twice(int.__call__)(), scaled(3)((2).__abs__)(), str(Big(1)), vars(Big(1)), [Big(1)]):
            print(each)
main()
`,
    right: ['1024', 'None', 'None', '[1]', '2', '0', '6', '1 is big', "{'size': 1}", '[Big]'],
    emptied: ['None', 'None', 'None', '[]', 'None', '0', '2', '1 is big', '{}', '[]'],
    wrongValue: ['1025', '?', '?', "['?', 2]", '3', '0', '6', '1 is big?', "{'size': 1}", '[Big?]'],
  },
  'Main.java': {
    probe: 'javac -version',
    run: 'javac -Xlint:all -Werror Main.java && java Main',
    source: `import java.util.*;
public class Main {
  enum Size { SMALL, BIG }
  record Range(int low) { Range { if (low < 0) throw new IllegalArgumentException(); } }
  static class Box<T> {
    final int size;
    final T item;
    Box(T item) { this(item, 1); }
    Box(T item, int size) { super(); this.size = size; this.item = Objects.requireNonNull(item); }
    Box<T> self() { return this; }
    T get() { return item; }
  }
  static byte small() { return 1; }
  static long add(int a, int b) { return a + b; }
  static String add(String a, Object b) {
    if (b instanceof String text && !text.isEmpty()) return a + text;
    else if (a == null || a.isEmpty()) return null;
    for (int i = 0; i < 1; i++) a += i;
    return a;
  }
  static Size size(int n) { return switch (n) { case 0 -> Size.SMALL; default -> { yield Size.BIG; } }; }
  static List<Integer> list() { Runnable idle = () -> { return; }; idle.run(); return List.of(1, 2); }
  static Map<String, Integer> map() { return Map.of("a", 1); }
  static Optional<String> maybe() { return Optional.of("a"); }
  static int[] array() { return new int[] {1, 2}; }
  static boolean odd(int n) { switch (n % 2) { case 1: return true; default: return false; } }
  public static void main(String[] args) {
    for (Object each : new Object[] { small(), add(1, 2), add("a", "b"), size(1), list(), map(), maybe(), Arrays.toString(array()), odd(1), new Box<>("x").self().get(), new Box<>("x", 2).size, new Range(1).low() })
      System.out.println(each);
  }
}
`,
    right: ['1', '3', 'ab', 'BIG', '[1, 2]', '{a=1}', 'Optional[a]', '[1, 2]', 'true', 'x', '2', '1'],
    emptied: ['0', '0', 'null', 'null', 'null', 'null', 'null', 'null', 'false', 'null', '0', '1'],
    wrongValue: ['2', '4', 'ab?', 'SMALL', '[2]', '{}', 'Optional.empty', '[2]', 'false', 'x?', '2', '1'],
  },
  'main.go': {
    probe: 'go version',
    run: 'go run main.go',
    source: `package main

import "fmt"

const both = true && false

type Pipe struct{ n int }

var double = func(n int) int { return n * 2 }

func (Pipe) CanSeek() bool { return both || len("") > 0 }
func find(n int) *Pipe {
	switch {
	case n > 0:
		return &Pipe{n}
	}
	return nil
}
func check() error { return nil }
func parse[T any](items ...T) ([]T, error) { return items, nil }
func main() {
	items, _ := parse(1, 2)
	for _, each := range []any{double(2), Pipe{}.CanSeek(), find(0), check(), items} {
		fmt.Println(each)
	}
}
`,
    right: ['4', 'false', '<nil>', '<nil>', '[1 2]'],
    emptied: ['0', 'false', '<nil>', '<nil>', '[]'],
    wrongValue: ['5', 'true', '&{0}', 'invalid argument', '[2]'],
  },
  'main.rs': {
    probe: 'rustc --version',
    run: 'rustc --edition 2021 main.rs && ./main',
    source: `#![deny(warnings)]
#[derive(Debug, Default)]
struct User { name: String }
#[derive(Debug)]
struct Id(#[allow(dead_code)] u8);
const fn kib(n: usize) -> usize { n * 1024 }
impl User {
    fn new() -> Self { User { name: "a".into() } }
    fn name(&self) -> &String { &self.name }
    fn initial(&mut self) -> Option<&str> { self.name.get(..1) }
    fn named(mut self, name: &str) -> Self { self.name = name.into(); self }
}
fn pair(n: i32) -> (i32, bool) { match n { 0 => (0, false), _ => (n, n > 0 && [n].iter().any(|n| *n < 9)) } }
fn id() -> Id { Id(1) }
fn parse<T: std::str::FromStr>(text: &str) -> Result<Vec<T>, T::Err> { text.split(',').map(|each| each.parse()).collect() }
fn none() -> Option<u8> { None }
fn main() {
    let mut user = User { name: "b".into() };
    println!("{:?}\\n{:?}\\n{:?}", kib(1), User::new(), user.name());
    println!("{:?}", user.initial());
    println!("{:?}\\n{:?}\\n{:?}\\n{:?}\\n{:?}", user.named("c"), pair(1), id(), parse::<u8>("1,2"), none());
}
`,
    right: [
      '1024',
      'User { name: "a" }',
      '"b"',
      'Some("b")',
      'User { name: "c" }',
      '(1, true)',
      'Id(1)',
      'Ok([1, 2])',
      'None',
    ],
    emptied: ['0', 'User { name: "" }', '""', 'None', 'User { name: "b" }', '(0, false)', 'Id(1)', 'Ok([])', 'None'],
    wrongValue: [
      '1024',
      'User { name: "a" }',
      '"b"',
      'Some("?")',
      'User { name: "c" }',
      '(2, false)',
      'Id(1)',
      'Ok([1])',
      'Some(0)',
    ],
  },
};

for (const [path, { probe, run, source, ...expected }] of Object.entries(LANGUAGES))
  describe.skipIf(lacks(probe))(path, async () => {
    const { parts, reader } = await analysisOf({}, { [path]: source });
    const printed = (alter) => {
      const [box, folder] = [Object.assign(new Sandbox(), { env: GO_ENV }), scratchFolder()];
      const { stdout } = box.write({ [path]: alter(folder) }).must('sh', ['-c', run]);
      return { lines: stdout.trimEnd().split('\n'), marks: readdirSync(folder).length };
    };

    test('probes change nothing, and fire only where the code runs', () => {
      let count = 0;
      const { lines, marks } = printed((folder) => {
        const made = withProbes(
          reader,
          { path, text: source },
          parts.map(({ code }) => code),
          { folder, first: 0 },
        );
        count = made.probes.length;
        return made.text;
      });
      expect(lines).toEqual(expected.right);
      expect(marks).toBeGreaterThan(count / 2);
      expect(marks).toBeLessThan(count);
    });

    test.each(['emptied', 'wrongValue'])('%s', (fault) => {
      const functions = parts.filter(({ name }) => name && name !== 'main' && name !== 'traced');
      const { lines } = printed((folder) => {
        const edits = functions.flatMap(({ code }) => faultsOf(reader, code, folder)[fault]?.edits ?? []);
        // Each fault brings the same helper along.
        return withReplaced(source, [...new Map(edits.map((edit) => [String(edit), edit])).values()]);
      });
      expect(lines).toEqual(expected[fault]);
    });
  });

test.each([
  ['*Stack', '&Stack{}', 0],
  ['*Stack', '&Stack{items: make([]int, 0, 8), seen: map[int]bool{}}', 0],
  ['map[int]bool', 'make(map[int]bool)', 0],
  ['*Stack', '&Stack{limit: 8}', 1],
  ['[]int', '[]int{1}', 1],
])('Go offers no stand-in for the very value that a function returns: %s, %s', async (type, value, count) => {
  const { parts, reader } = await analysisOf({}, { 'a.go': `package a\n\nfunc New() ${type} { return ${value} }\n` });
  const { code } = parts.find(({ name }) => name === 'New');
  expect(faultsOf(reader, code, 'marks').emptiedGently).toHaveLength(count);
});

test.skipIf(lacks('python3 --version'))('a caller can unpack the stand-in for a Python tuple', async () => {
  const source = 'def split(s):\n    return s[0], s[1:]\nhead, rest = split("ab")\nprint(head == "a", rest == "b")\n';
  const { parts, reader } = await analysisOf({}, { 'main.py': source });
  const [{ edits }] = faultsOf(reader, parts.find(({ name }) => name === 'split').code, 'marks').emptiedGently;
  const box = new Sandbox().write({ 'main.py': withReplaced(source, edits) });
  expect(box.must('python3', ['main.py']).stdout).toBe('False False\n');
});
