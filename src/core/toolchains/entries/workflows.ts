import { type Call, callOf } from '../common/command.js';
import type { Project } from '../project.js';
import type { Runner } from '../toolchain.js';
import { logicalLines } from './recipes.js';

/** How a project's pipelines call a runner. A pipeline often runs only a part of a suite, so this only ever adds to a check. */
export function callsInPipelines({ files, read }: Project, runner: Runner): Call[] {
  return [...files]
    .filter((file) => /^\.github\/workflows\/[^/]+\.ya?ml$|^\.gitlab-ci\.yml$/.test(file))
    .flatMap((file) => logicalLines(read(file)))
    .filter((line) => runner.call.test(line) && !/^\s*(?:#|(?:- )?name:)/.test(line))
    .flatMap((line) => callOf(line.replace(/^\s*(?:- )?(?:run: )?/, '').replace(/\$\{\{.*?\}\}/g, '@'), runner) ?? [])
    .map((call) => ({ ...call, args: call.args.map((arg) => (arg.includes('@') ? '@' : arg)) }));
}
