// The keys of a review. They rest while the person types or a dialog is open.

import { useEffect, useEffectEvent } from "react";
import { tinykeys } from "tinykeys";

export function useKey(shortcut: string, run: () => unknown) {
  const handle = useEffectEvent((event: KeyboardEvent) => {
    const isTyping = (event.target as Element).matches("input, textarea, select");
    if (event.repeat || isTyping || document.querySelector("[role=dialog], [role=menu]")) return;
    // Before a focused list or button takes the Enter of a longer shortcut for its own.
    event.stopPropagation();
    event.preventDefault();
    run();
  });
  useEffect(() => tinykeys(window, { [shortcut]: (event) => handle(event) }, { capture: true }), [shortcut]);
}
