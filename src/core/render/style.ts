import { oneLine } from './plain-text.js';

type Paint = (text: string) => string;

export interface Style {
  green: Paint;
  red: Paint;
  yellow: Paint;
  dim: Paint;
  bold: Paint;
}

export const PLAIN: Style = { green: String, red: String, yellow: String, dim: String, bold: String };

export function nextRow(style: Style, command: string): string {
  return `${style.bold('Next:')} ${oneLine(command)}`;
}
