import { expect, test } from 'vitest';
import { analysisOf } from '../../support/sources.js';

const isHarmless = async (path, before, after) =>
  (await analysisOf({ [path]: before }, { [path]: after })).behaviour.length === 0;

// In each text, @@ stands for the version.
const FILES = [
  ['Dockerfile', 'FROM --platform=linux/amd64 python:@@-slim AS app\nRUN a'],
  ['docker/web.Dockerfile', 'ARG NODE_VERSION=@@\nFROM node:$NODE_VERSION-alpine'],
  ['.tool-versions', 'nodejs @@\n'],
  ['mise.toml', '[tools]\nnode = "@@"'],
  ['.nvmrc', 'v@@\r\n'],
  ['package.json', '{"engines":{"node":">=@@"},"workspaces":{"catalog":{"a":"^@@"}}}'],
  ['pnpm-workspace.yaml', 'overrides:\n  a: ^@@'],
  ['.yarnrc.yml', 'catalog:\n  a: ^@@'],
  ['deno.json', '{"imports":{"a":"jsr:@std/a@^@@"}}'],
  ['pyproject.toml', '[project]\nrequires-python = ">=@@"'],
  ['setup.py', 'from setuptools import setup\nsetup(install_requires=["a>=@@"])'],
  ['setup.cfg', '[options]\ninstall_requires =\n    a>=@@\n'],
  ['Pipfile', '[packages]\na = "==@@"'],
  ['constraints.txt', 'a==@@'],
  ['.python-version', '@@'],
  ['go.mod', 'module a\n\ngo @@\n\ntoolchain go@@\n'],
  ['Cargo.toml', '[package]\nrust-version = "@@"'],
  ['rust-toolchain.toml', '[toolchain]\nchannel = "@@"'],
  [
    'gradle/libs.versions.toml',
    '[versions]\na = "@@"\n[libraries]\nb = "x:b:@@"\nc = { module = "x:c", version = "@@" }',
  ],
  ['pom.xml', `<a.version>@@</a.version><version>$${'{a.version}'}</version><version>@@</version>`],
  ['build.gradle', 'def lib = \'@@\'\nimplementation "a:b:$lib"'],
  ['build.gradle.kts', 'plugins { id("a") version "@@" }'],
  ['gradle/wrapper/gradle-wrapper.properties', 'distributionUrl=https\\://example.test/gradle-@@-bin.zip'],
  ['Gemfile', 'ruby "@@"\ngem "rack", "~> @@"'],
  ['a.gemspec', 's.add_dependency "rack", ">= @@"'],
  ['composer.json', '{"require":{"php":">=@@","a/b":"^@@"}}'],
  ['A.csproj', '<PackageReference Include="A" Version="@@" />'],
  ['Directory.Packages.props', '<PackageVersion Include="A" Version="@@" />'],
  ['global.json', '{"sdk":{"version":"@@"}}'],
  ['CMakeLists.txt', 'project(a VERSION @@)\nfind_package(b @@ REQUIRED)'],
];

test.each(FILES)('a new version in %s is harmless', async (path, text) => {
  const [before, after] = ['1.20.0', '1.21.3'].map((version) => text.replaceAll('@@', version));
  expect(await isHarmless(path, before, after)).toBe(true);
});

test.each([
  ['Dockerfile', 'FROM python:3.12-slim', 'FROM python:3.12-alpine'],
  ['Dockerfile', 'FROM host:5000/a', 'FROM host:5001/a'],
  ['Dockerfile', 'FROM a:1\nEXPOSE 80', 'FROM a:2\nEXPOSE 81'],
  ['Dockerfile', 'ARG WORKERS=1\nFROM a:1', 'ARG WORKERS=2\nFROM a:1'],
  ['rust-toolchain.toml', '[toolchain]\nchannel = "stable"', '[toolchain]\nchannel = "nightly"'],
  ['deno.json', '{"imports":{"a":"./a1.ts"}}', '{"imports":{"a":"./a2.ts"}}'],
  ['build.gradle', 'jvmArgs "-Dprotocol.version=1"', 'jvmArgs "-Dprotocol.version=2"'],
  ['build.gradle', 'minSdkVersion 21', 'minSdkVersion 33'],
  ['gradle.properties', 'schemaVersion=3', 'schemaVersion=4'],
  [
    'pom.xml',
    '<configuration><version>3</version></configuration>',
    '<configuration><version>4</version></configuration>',
  ],
  ['pom.xml', '<api.version>1</api.version>', '<api.version>2</api.version>'],
  ['Gemfile', 'gem "a", "1.0"', 'gem "b", "1.0"'],
  ['Gemfile', 'gem "a", tag: "1.0"', 'gem "a", branch: "1.0"'],
  [
    'gradle/wrapper/gradle-wrapper.properties',
    'distributionUrl=https\\://a1.test/gradle-8-bin.zip',
    'distributionUrl=https\\://a2.test/gradle-8-bin.zip',
  ],
  ['setup.py', 'from setuptools import setup\nsetup(name="a1")', 'from setuptools import setup\nsetup(name="a2")'],
])('in %s, %j to %j is more than a version', async (path, before, after) => {
  expect(await isHarmless(path, before, after)).toBe(false);
});
