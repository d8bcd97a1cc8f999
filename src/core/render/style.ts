type Paint = (text: string) => string;

export interface Style {
  green: Paint;
  red: Paint;
  yellow: Paint;
  dim: Paint;
  bold: Paint;
}

export const PLAIN: Style = { green: String, red: String, yellow: String, dim: String, bold: String };
