import { shellWord } from '../../util/phrases.js';
import type { Call } from '../common/command.js';
import type { Installed } from '../toolchain.js';

/** It prints a line for each requirement that is not met, with its place and the version that is there. */
export const UNMET_REQUIREMENTS = `
import sys
from importlib.metadata import PackageNotFoundError, version
try:
    from packaging.requirements import Requirement
except ImportError:
    from pip._vendor.packaging.requirements import Requirement
code = 0
for at, text in enumerate(sys.argv[1:]):
    try:
        wanted = Requirement(text)
        if wanted.marker and not wanted.marker.evaluate():
            continue
        found = version(wanted.name)
        if wanted.specifier.contains(found, prereleases=True):
            continue
    except PackageNotFoundError:
        found = ''
    except ValueError:
        continue
    print('unmet', at, found)
    code = 1
sys.exit(code)
`;

export const installed: Installed = {
  installs: /\b(?:pip3?|uv|poetry|pdm|pipenv|conda|\w*mamba|pixi|hatch|tox|nox)\b/,
  command({ before }: Call, dependencies) {
    const python = before.match(/(?<!\S)\S*python[\d.]*(?= )/g)?.at(-1) ?? 'python3';
    const wanted = dependencies.map(
      ({ name, spec, condition }) => `${name}${spec}${condition ? `; ${condition}` : ''}`,
    );
    return [python, '-c', ...[UNMET_REQUIREMENTS, ...wanted].map(shellWord)].join(' ');
  },
};
