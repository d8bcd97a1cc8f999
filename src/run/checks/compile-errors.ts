import { stripVTControlCharacters } from 'node:util';
import type { NamedCheck } from '../../core/model/checks.js';
import { withoutGoEvents } from '../../core/test-reports/formats/go.js';
import { callOf } from '../../core/toolchains/common/command.js';
import type { CompileError } from '../../core/toolchains/syntax/language.js';
import { runnerOf, toolchainsOf } from '../../core/toolchains/table.js';
import { groupBy } from '../../core/util/collections.js';
import { decodeLoosely } from '../../core/util/text.js';
import { joined } from '../../process/bounded-output.js';
import type { Execution } from './execute-check.js';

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
  execution: Execution,
  files: ReadonlySet<string>,
): Map<string, CompileError[]> {
  const compilers = toolchainsOf(check).flatMap(({ languages }) =>
    languages.flatMap(({ compiling }) => compiling ?? []),
  );
  if (compilers.length === 0 || execution.outcome !== 'failed') return new Map();
  const output = stripVTControlCharacters(withoutGoEvents(decodeLoosely(joined(execution.result.output))));
  const folder = callOf(check.command, runnerOf(check) ?? { call: /./ })?.folder ?? '';
  const errors = compilers.flatMap(({ errorsIn }) => errorsIn(output)).slice(0, MOST_ERRORS);
  return groupBy(errors, ({ file }) => fileMeant(file, folder, files));
}
