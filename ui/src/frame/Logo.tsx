// Capdeck's mark, as decoration beside its name.

import logo from "./logo.svg";

export function Logo({ size }: { size: number }) {
  return <img src={logo} alt="" width={size} height={size} draggable={false} />;
}
