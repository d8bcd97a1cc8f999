import type { TestResult } from './report.js';

/** What JavaScript and Python, and their tools for mocks, say of a name that does not exist. */
const MISSING_NAME = new RegExp(
  [
    String.raw`\bis not (?:a function|a constructor|defined)\b`,
    String.raw`Cannot find module|does not provide an export named|must be a method\. Received undefined|does not exist in the provided object`,
    String.raw`\b(?:ImportError|ModuleNotFoundError)\b|AttributeError: (?!'NoneType').*(?:has no|does not have the) attribute|= hasattr\(|got an unexpected keyword argument`,
    // A test of `typeof`.
    String.raw`["']undefined["'][\s\S]{0,40}["']function["']|["']function["'][\s\S]{0,40}["']undefined["']`,
  ].join('|'),
);

export const lacksName = ({ message = '' }: TestResult): boolean => MISSING_NAME.test(message.slice(0, 20_000));
