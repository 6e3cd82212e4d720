/** The page's colours, for the canvases. */
export interface Theme {
  bg: string;
  ink: string;
  muted: string;
  accent: string;
  warn: string;
  font: string;
  /** `bg` as the renderer takes it. */
  background: [number, number, number];
}

/** Returns an object that follows the switch between light and dark. */
export function watchTheme(canvas: HTMLCanvasElement): Theme {
  const read = (): Theme => {
    const style = getComputedStyle(canvas);
    const color = (name: string): string => style.getPropertyValue(`--${name}`);
    const [red, green, blue] = style.backgroundColor.match(/[\d.]+/g)?.map(Number) ?? [0, 0, 0];
    return {
      bg: color("bg"),
      ink: color("ink"),
      muted: color("muted"),
      accent: color("accent"),
      warn: color("warn"),
      font: `12px ${style.fontFamily}`,
      background: [red / 255, green / 255, blue / 255],
    };
  };
  const theme = read();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    Object.assign(theme, read());
  });
  return theme;
}
