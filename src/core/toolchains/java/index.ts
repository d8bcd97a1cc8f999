import { program } from '../common/command.js';
import { hasOption, plainNames } from '../common/filters.js';
import { namedBy } from '../common/tables.js';
import { type Found, hasFile, NOTHING, oneSuite, type Project } from '../project.js';
import type { Selection, Toolchain } from '../toolchain.js';
import { javaLanguage, kotlin } from './language.js';

const GRADLE_FILE = /^(?:build|settings)\.gradle(?:\.kts)?$/;
const NAMES_NOTE =
  "Surefire reports a method's name and not its @DisplayName, so put a criterion's id in the name, as in ac1_redirects.";

/** They run before the tests, and altered code is in no project's style. */
const STYLE_PLUGINS = ['checkstyle', 'spotless.check', 'spring-javaformat', 'fmt', 'pmd', 'animal.sniffer'];

function detect(project: Project): Found {
  const wrapper = (name: string, plain: string): string => (project.files.has(name) ? `./${name}` : plain);
  const maven = oneSuite(
    'maven',
    `${wrapper('mvnw', 'mvn')} -B --fail-at-end test`,
    'Maven, read as JUnit',
    '**/target/surefire-reports/TEST-*.xml',
  );
  // Android and Kotlin Multiplatform have a folder of results for each variant.
  const gradle = oneSuite(
    'gradle',
    `${wrapper('gradlew', 'gradle')} test --continue --no-build-cache`,
    'Gradle, read as JUnit',
    '**/build/test-results/*/*.xml',
  );
  // A project that has both builds has one suite.
  if (project.files.has('pom.xml')) return { ...maven, notes: [NAMES_NOTE] };
  return hasFile(project, GRADLE_FILE) ? gradle : NOTHING;
}

/** A report may have a test's display name, so only its class is asked for. */
const classesOf = ({ tests }: Selection): string[] | undefined =>
  plainNames(tests.map(({ groups }) => groups.at(-1)?.replace(/\$.*/, '') ?? ''));

/** A property counts only where a `<version>` uses it. What a plugin's configuration calls a version can be anything. */
function pomWithoutVersions(text: string): string {
  return text.replace(
    /<configuration>[\s\S]*?(?:<\/configuration>|$)|<([\w.-]+)>\d[\w.-]*(?=<)/g,
    (all, name?: string) =>
      name === 'version' || (name && text.includes(`<version>\${${name}}<`)) ? `<${name}>` : all,
  );
}

/** Those of dependencies, plugins, the toolchain and the project, and the variables that a dependency's version is taken from. */
function gradleWithoutVersions(text: string): string {
  return text
    .replace(
      /(["'][\w.-]+:[\w.-]+:|["')] version ?\(?["']|\bname: ?["'][\w.-]+["'], ?version: ?["']|^version ?=? ?["']?|JavaLanguageVersion\.of\(|jvmToolchain\()\d[\w.-]*/gm,
      '$1',
    )
    .replace(/\b(\w+) ?= ?["']\d[\w.-]*/g, (all, name: string) =>
      new RegExp(String.raw`:[\w.-]+:\$\{?${name}\b`).test(text) ? name : all,
    );
}

export const java: Toolchain = {
  name: 'java',
  languages: [javaLanguage, kotlin],
  projectFile: /^(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/,
  runnerFinds: (path) => /(?:^|\/)src\/test\/.*Tests?\.(?:java|kt)$/.test(path),
  detect,
  isSeparate: (outer, folder) =>
    !['pom.xml', 'settings.gradle', 'settings.gradle.kts']
      .map(outer.read)
      .join()
      .includes(folder.split('/')[0] ?? ''),
  stopsAtSeparate: true,
  runners: [
    {
      name: 'maven',
      exitCodeFor: () => undefined,
      call: program('mvnw?'),
      forExperiments: (args) => [...args, ...STYLE_PLUGINS.map((name) => `-D${name}.skip`)],
      takesNoFiles: true,
      select(selection) {
        const classes = hasOption(selection.args, '-Dtest') ? undefined : classesOf(selection);
        return classes && [...selection.args, `-Dtest=${classes.join()}`, '-Dsurefire.failIfNoSpecifiedTests=false'];
      },
    },
    {
      name: 'gradle',
      exitCodeFor: () => undefined,
      call: program('gradlew?'),
      takesNoFiles: true,
      select(selection) {
        const filters = classesOf(selection)?.flatMap((name) => ['--tests', name]);
        return filters && selection.args.flatMap((arg) => (/^(?:\S*:)?test$/.test(arg) ? [arg, ...filters] : [arg]));
      },
    },
  ],
  settings: [
    {
      name: 'maven',
      command: /\bmvnw?\b/,
      files: /^pom\.xml$/,
      keys: '',
      freeForm: [
        /^pom\.xml$/,
        /<(excludes|includes|test|groups|excludedGroups|skip|skipTests|rerunFailingTestsCount)>[\s\S]*?<\/\1>(?<=(?:surefire|failsafe)-plugin(?:(?!<\/plugin>)[\s\S]){0,5000})|<maven\.test\.skip>.*/g,
      ],
    },
    {
      name: 'gradle',
      command: /\bgradlew?\b/,
      files: /^build\.gradle(?:\.kts)?$/,
      keys: '',
      freeForm: [
        /^build\.gradle/,
        /\b(?:(?:in|ex)clude(?:Tags|TestsMatching)?|enabled|onlyIf|maxRetries)\b.*(?<=\b[tT]est\b[^{\n]{0,40}\{(?:(?!\n\})[\s\S]){0,3000})|\btest\.enabled.*/g,
      ],
    },
  ],
  packages: {
    manifest: /(?:^|\/)(?:pom\.xml|build\.gradle(?:\.kts)?)$/,
    read: (name, text) =>
      name === 'pom.xml'
        ? namedBy(
            text.replace(/<!--[\s\S]*?(?:-->|$)/g, ''),
            /<dependency>\s*<groupId>([^<]+)<\/groupId>\s*<artifactId>([^<]+)</g,
          )
        : namedBy(text, /^[ \t]*\w*(?:[iI]mplementation|[aA]pi|Only)[ (]+["']([\w.-]+):([\w.-]+)/gm),
    lockfile: /\.lockfile$/,
    alsoRead: /\.gradle(?:\.kts)?$|\.versions\.toml$/,
  },
  versions: [
    { file: /(?:^|\/)pom\.xml$/, without: pomWithoutVersions },
    { file: /\.gradle(?:\.kts)?$|(?:^|\/)gradle\.properties$/, without: gradleWithoutVersions },
    { file: /\.versions\.toml$/, keys: /^versions\/|^(?:libraries|plugins)\/[^/]+(?:\/version(?!\/ref$).*)?$/ },
    {
      file: /(?:^|\/)(?:(?:gradle|maven)-wrapper\.properties|\.java-version|\.sdkmanrc)$/,
      without: (text) => text.replace(/(?<=Sha256Sum=)\w+|(?<![\w.])\d+(?:\.\d+)*(?=[/-]|\.jar|\s*$)/gm, ''),
    },
  ],
};
