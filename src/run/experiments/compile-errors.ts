import { stripVTControlCharacters } from 'node:util';
import type { NamedCheck } from '../../core/model/checks.js';
import { withoutGoEvents } from '../../core/test-reports/formats/go.js';
import { callOf } from '../../core/toolchains/common/command.js';
import type { CompileError } from '../../core/toolchains/syntax/language.js';
import { runnerOf, toolchainsOf } from '../../core/toolchains/table.js';
import { groupBy } from '../../core/util/collections.js';

const MOST_ERRORS = 500;

/** The file of a tree that a compiler means. It may name it from its own folder, or by its whole path. */
function fileMeant(named: string, folder: string, files: ReadonlySet<string>): string | undefined {
  const path = named.replaceAll('\\', '/').replace(/^\.\//, '');
  if (files.has(folder + path)) return folder + path;
  const alike = [...files].filter((file) => `/${file}`.endsWith(`/${path}`) || path.endsWith(`/${file}`));
  return alike.length === 1 ? alike[0] : undefined;
}

/** The errors of a compiler in a run's output, by the file of the tree that each is in. */
export function compileErrorsOf(
  check: NamedCheck,
  printed: () => string,
  files: ReadonlySet<string>,
): Map<string, CompileError[]> {
  const compilers = toolchainsOf(check).flatMap(({ languages }) =>
    languages.flatMap(({ compiling }) => compiling ?? []),
  );
  if (compilers.length === 0) return new Map();
  const output = stripVTControlCharacters(withoutGoEvents(printed()));
  const folder = callOf(check.command, runnerOf(check))?.folder ?? '';
  const errors = compilers.flatMap(({ errorsIn }) => errorsIn(output)).slice(0, MOST_ERRORS);
  return groupBy(errors, ({ file }) => fileMeant(file, folder, files));
}
