// The types that the page's scripts share.

type Properties = Partial<HTMLAnchorElement | HTMLButtonElement | HTMLDetailsElement | HTMLOptionElement>;
type Child = Node | string | Properties | false | null | undefined | Child[];
type Part = HTMLElement | false | null;

type Show = (value: number) => string;
type Units = [size: number, name: string][];
type Stretch = [from: number, to: number];
type Values = (number | null)[];
type Line = [name: string, values: Values];

/** A vertical scale. `plotted` turns a value into a height, and `show` spells a height. */
interface Scale {
  show: Show;
  range: (plot: uPlot, low: number | null, high: number | null) => uPlot.Range.MinMax;
  plotted: (value: number) => number;
  splits?: uPlot.Axis.Splits;
}

interface HorizontalAxis {
  values: number[];
  show: Show;
  splits?: uPlot.Axis.Splits;
  label?: string;
  pad?: number;
}
