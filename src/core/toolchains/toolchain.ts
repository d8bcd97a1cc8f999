import type { Call } from './common/command.js';
import type { Found, Project } from './project.js';
import type { Language, Trees } from './syntax/language.js';

/** A test that a run should be narrowed to. */
export interface WantedTest {
  name: string;
  groups: readonly string[];
  /** From the folder that the runner starts in. Undefined if it is not known. */
  file: string | undefined;
}

export interface Selection {
  tests: readonly WantedTest[];
  /** The runner's arguments, as they are written. */
  args: readonly string[];
  /** The same without those that name test files or their folders. */
  options: readonly string[];
}

export interface Runner {
  /** A config can name it only if `RUNNER_NAMES` has it. It need not, because the command shows it. */
  name: string;
  /** Finds it in one step of a command. Its arguments follow the match. */
  call: RegExp;
  /** The arguments that run only some tests. Undefined if it cannot be told to. */
  select?(selection: Selection): string[] | undefined;
  /** Globs of all that it looks at when it is given no file, where its settings or its default say so. */
  searches?(project: Project, args: readonly string[]): string[] | undefined;
  /** Whether its arguments name something other than test files, such as packages or goals. */
  takesNoFiles?: boolean;
  /** Whether, with these arguments, it only searches a folder, so that no file can take that folder's place. */
  onlySearches?(args: readonly string[]): boolean;
  /** The test around a case, where a case's own name may not select it. */
  outermost?(test: WantedTest): WantedTest;
  /** Its arguments for an experiment, in which every test must get a result. */
  forExperiments?(args: readonly string[]): string[];
  /** Its arguments, changed so that it keeps the programs that it links in a folder, for the next run of the same code. */
  linkingTo?(args: readonly string[], folder: string): string[];
  /** The arguments that stop it at the first failure, and still give a report. */
  stopsEarly?: string[];
  /** Each test file has modules of its own, so code that a file does not execute cannot affect its tests. */
  isolatesFiles?: boolean;
  /** It can stay up between experiments, where its command matches `call`. It keeps `temporary` entries in TMPDIR. */
  resident?: { call: RegExp; temporary?: RegExp; hasQuickWay?: boolean; hasWorkers?: boolean };
  /** Its arguments, changed so that the tests may write to a folder. Absent where they always may. */
  writingTo?(args: readonly string[], folder: string): string[];
  /** It takes each file for a glob. */
  takesGlobs?: boolean;
  /** The file that it has written its report to, where a project's settings beat its arguments. */
  reportElsewhere?(output: string, settings: string): string | undefined;
  /** Its exit code where nothing but some tests failed. Undefined if that says nothing. Default: 1. */
  exitCodeFor?(failures: number, args: readonly string[]): number | undefined;
  /** Any error while it loads a file ends it, with no report. */
  diesOnLoad?: boolean;
  /** Its files share their hooks, so a test that is selected by name needs all of them. */
  needsAllFiles?: boolean;
}

/** A package manager's way to start an installed program. */
export interface Launcher {
  call: RegExp;
  /** Where it finds the program, from a project's folder. */
  programs: string;
  /** Whether it would start something else under that name. */
  meansOther?(name: string, read: (path: string) => string): boolean;
}

/** The settings that choose a runner's tests, or decide whether their failure counts. */
export interface RunnerSettings {
  name: string;
  /** Matches the runner's name in a command. */
  command: RegExp;
  files: RegExp;
  keys: string;
  /** Settings that are not of the form `key: value`, and the file that has them. */
  freeForm?: [file: RegExp, setting: RegExp];
}

export interface Dependency {
  name: string;
  /** A version, a range, a URL or a path. Empty where none is given. */
  spec: string;
  /** It only overrides or lists a dependency that something else requires. */
  isIndirect?: boolean;
  /** The program and its tests can do without it. */
  isOptional?: boolean;
  /** The platforms that it is for, in its ecosystem's words. */
  condition?: string;
}

export interface Manifest {
  /** The package that it describes. */
  own: string | undefined;
  dependencies: Dependency[];
}

/** Where a file has nothing but versions: the project's own, a dependency's or a toolchain's. */
export interface Versions {
  file: RegExp;
  /** Matches their paths in a JSON, TOML or YAML file. */
  keys?: RegExp;
  /** Any other file, without them. */
  without?(text: string, fileName: string): string;
}

/** For an ecosystem whose tests can run with the packages of the machine. */
export interface Installed {
  /** Matches a command that installs a project's own in their place. */
  installs: RegExp;
  /** A command that prints `unmet <place> <version>` for each dependency that a runner would not get. */
  command(call: Call, dependencies: readonly Dependency[]): string;
}

export interface Packages {
  /** Matches the path of a file that lists dependencies. */
  manifest: RegExp;
  /** It throws for a file that its own tool could not read either. */
  read(fileName: string, text: string): Manifest | Promise<Manifest>;
  /** Whether `a_b` and `a-b` are one name. */
  joinsNames?: boolean;
  installed?: Installed;
  /** Matches a lockfile's name. */
  lockfile?: RegExp;
  /** Matches the path of any other file that an install reads. */
  alsoRead?: RegExp;
  /** A manifest or lockfile without the project's own version, where that changes nothing that `setup` installs. */
  withoutOwnVersion?(fileName: string, text: string, setup: string): string;
}

/** What a compiler keeps between runs. */
export interface BuildCache {
  /** From a project's folder. They hold nothing that a test could run or read by its name. */
  folders: string[];
  /** Whether a path in those folders was made from the project itself, and so must be made again. */
  isOwn(path: string, packages: readonly string[]): boolean;
}

/** For files that hold tests beside other things. */
export interface TestParts {
  file: RegExp;
  /** Undoing a function would bring its old tests back. They count only in a file that the analysis has found tests in. */
  areInsideFunctions?: boolean;
  /** The base's text with the target's tests in place of its own. Undefined if the tests are the same. */
  layOver(files: { path: string; base: string | undefined; target: string }, tools: PartTools): string | undefined;
  /** Whether another file brings this one in for its tests alone. */
  isForTestsAlone?(path: string, read: (path: string) => Promise<string | undefined>): Promise<boolean>;
  /** A source file that builds and tests nothing. It takes the place of one that the build file needs and that does not compile. */
  standIn?: { file: RegExp; text: string };
  /** The names under which a build file registers the tests of a source file. */
  testsBuiltFrom?(text: string, source: string): string[];
}

export interface PartTools {
  reader: Trees;
  isTestFile(path: string): boolean;
}

/** All that is particular to one ecosystem. Its isolation needs the file system, and is in run/workspace/isolation. */
export interface Toolchain {
  name: string;
  languages: Language[];
  /** Matches the name of a file that makes its folder a project. */
  projectFile: RegExp;
  /** Matches the name of a file that makes its folder code that others can import. */
  packageFile?: RegExp;
  /** Whether its runners look for tests in a file. It only serves to say which files no check runs. */
  runnerFinds(path: string, project: Project): boolean;
  detect(project: Project): Found | Promise<Found>;
  /** Whether a project inside another needs checks of its own. By default the outer one has it covered. */
  isSeparate?(outer: Project, folder: string): boolean;
  /** Whether the outer project's runner leaves a separate one out. */
  stopsAtSeparate?: boolean;
  runners: Runner[];
  launchers?: Launcher[];
  /** A run reads each file that it depends on. No cache that goes by a file's time spares it that. */
  readsItsSources?: boolean;
  settings?: RunnerSettings[];
  packages?: Packages;
  versions?: Versions[];
  /** Variables that every command gets, so that its tools really run and report. */
  variables?: Record<string, string>;
  buildCache?: BuildCache;
  testParts?: TestParts;
}
