type Paint = (text: string) => string;

export interface Style {
  green: Paint;
  red: Paint;
  yellow: Paint;
  dim: Paint;
  bold: Paint;
}
