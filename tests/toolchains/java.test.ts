// Maven and Gradle run offline, with the plugins and the JUnit of Debian's packages.

import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Sandbox, scratchFolder } from '../support/sandbox.js';
import { initialised, verify } from '../support/suites.js';
import { lacks } from '../support/tools.js';

const REPOSITORY = '/usr/share/maven-repo';
const versionOf = (box, path) =>
  box.must('sh', ['-c', `ls ${REPOSITORY}/${path} | grep '^[0-9]' | tail -n 1`]).stdout.trim();
const plugin = (box, name) =>
  `<plugin><artifactId>${name}</artifactId><version>${versionOf(box, `org/apache/maven/plugins/${name}`)}</version></plugin>`;

const source = (...methods) => ({
  'src/main/java/shop/Price.java': `package shop;\n\npublic class Price {\n${methods.join('\n')}\n}\n`,
});
const tests = (...bodies) => ({
  'src/test/java/shop/PriceTest.java': `package shop;\n\nimport static org.junit.Assert.*;\nimport org.junit.Test;\n\npublic class PriceTest {\n${bodies.map((body, at) => `  @Test public void case${at}() { ${body} }`).join('\n')}\n}\n`,
});
const OLD = 'assertEquals(0, Price.total(0));';
const BASE = {
  '.gitignore': 'target\nbuild\n.gradle\n',
  ...source('  static int total(int n) { return n; }'),
  ...tests(OLD),
};
const statesOf = ({ parts }) => Object.fromEntries(parts.map(({ name, state }) => [name, state]));
// A quick start matters more here than quick code.
const QUICK = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto';

test.skipIf(lacks(`mvn -version && test -d ${REPOSITORY}/org/apache/maven/plugins/maven-surefire-plugin`))(
  'Maven: one overload is proven, and the other is hollow',
  () => {
    const box = Object.assign(new Sandbox(), { env: { JAVA_TOOL_OPTIONS: QUICK } });
    box.write({
      ...BASE,
      '.mvn/maven.config': `-o\n-Dmaven.repo.local=${REPOSITORY}\n-DforkCount=0\n`,
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>${['resources', 'compiler', 'surefire'].map((name) => plugin(box, `maven-${name}-plugin`)).join('')}</plugins></build></project>`,
    });
    initialised(box);
    box.write({
      ...source(
        '  static String total(String n) { return n + " EUR"; }',
        '  static int total(int n) { return 2 * n; }',
      ),
      ...tests(OLD, 'assertEquals(4, Price.total(2));', 'Price.total("2");'),
    });
    expect(statesOf(verify(box))).toEqual({ 'total(String)': 'hollow', 'total(int)': 'proven' });
  },
  300_000,
);

test.skipIf(lacks('gradle --version') || !existsSync(REPOSITORY))(
  'Gradle: a new method is proven',
  () => {
    const box = Object.assign(new Sandbox(), {
      env: { JAVA_TOOL_OPTIONS: QUICK, GRADLE_USER_HOME: scratchFolder('gradle') },
    });
    box.write({
      ...BASE,
      'gradle.properties': 'org.gradle.daemon=false\n',
      'settings.gradle': "rootProject.name = 'shop'\n",
      'build.gradle':
        "plugins { id 'java' }\ndependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n",
    });
    initialised(box, undefined, (config) => ({ ...config, challenges: ['hollow'] }));
    box.write({
      ...source('  static int total(int n) { return n; }', '  static int tax(int n) { return n / 5; }'),
      ...tests(OLD, 'assertEquals(2, Price.tax(10));'),
    });
    const verdict = verify(box);
    expect([verdict.allowed, statesOf(verdict)]).toEqual([true, { tax: 'proven' }]);
  },
  300_000,
);
