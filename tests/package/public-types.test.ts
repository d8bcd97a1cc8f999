import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const INDEX = 'dist/types/index.d.ts';
const textOf = (file) => readFileSync(file, 'utf8').replace(/\/\*\*.*?\*\//gs, '');
const fileAt = (from, path) => join(dirname(from), path.replace(/\.js$/, '.d.ts'));

/** The names that a file imports or exports from other files of ours, each with that file. */
function namesFrom(file) {
  const statements = [...textOf(file).matchAll(/^(?:im|ex)port (?:type )?(\{.*?\}|\*) from '(\..*)';/gm)];
  return statements.flatMap(([, list, path]) => {
    const other = fileAt(file, path);
    const names = list === '*' ? textOf(other).match(/(?<=^export (?:type|interface) )\w+/gm) : list.match(/\w+/g);
    return names.filter((name) => name !== 'type').map((name) => [name, other]);
  });
}

function declarationOf(name, file) {
  return textOf(file)
    .split(/\n(?=[a-z])/)
    .find((text) =>
      new RegExp(`^(?:export )?(?:declare )?(?:type|interface|class|function|const) ${name}\\b`).test(text),
    );
}

test('every type that a public signature names is exported', () => {
  const exported = new Map(namesFrom(INDEX));
  const hidden = [...exported].flatMap(([name, file]) => {
    const imported = new Map(namesFrom(file));
    const used =
      declarationOf(name, file)
        .replace(/\w+\['\w+'\]|'.*?'|typeof \w+/g, '')
        .match(/\b[A-Z]\w+/g) ?? [];
    const ours = used.filter((type) => imported.has(type) || declarationOf(type, file));
    return ours.filter((type) => !exported.has(type)).map((type) => `${type}, in ${name}`);
  });
  expect([exported.size > 100, ...new Set(hidden)]).toEqual([true]);
});
