// Vitest runs this before any test of the built program, however it was started, so no test sees a stale dist/.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

function build() {
  execFileSync(process.execPath, ['bin/build/build.mjs', '--check-docs'], { stdio: 'inherit' });
}

export default function setup(project) {
  build();
  project.onTestsRerun(build);
  const bytecodeFolder = mkdtempSync(join(tmpdir(), 'fable-bytecode-'));
  project.provide('bytecodeFolder', bytecodeFolder);
  return () => rmSync(bytecodeFolder, { recursive: true, force: true });
}
