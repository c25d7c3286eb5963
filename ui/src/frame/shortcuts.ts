// Every keyboard shortcut, and how one is written on this system.

export const shortcuts = {
  palette: "$mod+K",
  search: "$mod+F",
  import: "$mod+O",
  create: "$mod+N",
  resync: "$mod+R",
  undo: "$mod+Z",
  settings: "$mod+,",
  accept: "$mod+Enter",
  reject: "$mod+Backspace",
  rejectWithNote: "N",
  nextProposal: "J",
  previousProposal: "K",
  readOn: "D",
  readBack: "U",
  tryProposal: "T",
  editProposal: "E",
  screen: (position: number) => `$mod+${position}`,
};

const modifier = navigator.platform.startsWith("Mac") ? "⌘" : "Ctrl ";

export const written = (shortcut: string) => shortcut.replace("$mod+", modifier);
