import { spawnSync } from 'node:child_process';

/** Whether a real tool is missing, so that its tests are skipped. With FABLE_REQUIRE_TOOLS they run, and fail. */
export function lacks(command) {
  return !process.env.FABLE_REQUIRE_TOOLS && spawnSync(command, { shell: true }).status !== 0;
}
