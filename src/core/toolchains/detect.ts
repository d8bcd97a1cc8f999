import { unique } from '../util/collections.js';
import { detectJavaScript } from './javascript.js';
import type { Found, FoundCheck, Project } from './project.js';
import { detectPython } from './python.js';
import { outside, projectFolders, runFrom, within } from './subfolders.js';

/** Toolchains that fetch their own dependencies, and so need no setup. */
function compiledLanguages({ files }: Project): FoundCheck[] {
  const test = (name: string, command: string, what: string, report?: string): FoundCheck => ({
    name,
    type: 'test',
    command,
    what,
    reports: report ? [report] : undefined,
  });
  const hasAny = (...names: string[]): boolean => names.some((name) => files.has(name));
  const checks = [
    hasAny('go.mod') && test('go', 'go test -json -count=1 ./...', 'go test, read as JSON'),
    hasAny('Cargo.toml') && test('cargo', 'cargo test --workspace --no-fail-fast', 'cargo test, read from its output'),
    hasAny('pom.xml') &&
      test(
        'maven',
        `${hasAny('mvnw') ? './mvnw' : 'mvn'} -B --fail-at-end test`,
        'Maven, read as JUnit',
        '**/target/surefire-reports/TEST-*.xml',
      ),
    hasAny('build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts') &&
      test(
        'gradle',
        `${hasAny('gradlew') ? './gradlew' : 'gradle'} test --continue --no-build-cache`,
        'Gradle, read as JUnit',
        '**/build/test-results/test/*.xml',
      ),
  ];
  return checks.filter((check) => check !== false);
}

function together(found: readonly Found[]): Found {
  const used = found.filter(({ checks }) => checks.length > 0);
  return {
    setup: used.flatMap(({ setup }) => setup ?? []).join(' && ') || undefined,
    checks: used.flatMap(({ checks }) => checks),
    notes: unique(found.flatMap(({ notes }) => notes)),
  };
}

async function detectAtTop(project: Project): Promise<Found> {
  return together([
    detectJavaScript(project),
    await detectPython(project),
    { checks: compiledLanguages(project), notes: [] },
  ]);
}

/** The checks that a project appears to have, each with the report format that hides least. */
export async function detect(project: Project): Promise<Found> {
  const folders = projectFolders(project);
  const hasTests = ({ checks }: Found): boolean => checks.some(({ type }) => type === 'test');
  const top = await detectAtTop(outside(project, folders));
  // Tests at the root are taken to cover what is below it.
  if (hasTests(top)) return folders.length === 0 ? top : detectAtTop(project);
  const below = await Promise.all(
    folders.map(async (folder) => runFrom(folder, await detectAtTop(within(project, folder)))),
  );
  return together([top, ...below]);
}
