import { findChromium } from '../../src/process/chromium.js';

export const CHROMIUM = findChromium(undefined);
export const NO_BROWSER = CHROMIUM === undefined && !process.env.FABLE_REQUIRE_TOOLS;
