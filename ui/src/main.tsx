// Starts the page.

import "./styles/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { followChanges, queryClient } from "./api";
import { App } from "./frame/App";

// The web view's own menu offers Back and Reload; it stays only where it helps, for text.
addEventListener("contextmenu", (event) => {
  if (getSelection()?.isCollapsed && !(event.target as Element).matches("input, textarea"))
    event.preventDefault();
});

// Listening comes first, so that no change falls between a screen's first load and its reloads.
void followChanges().then(() =>
  createRoot(document.getElementById("root") as HTMLElement).render(
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>,
  ),
);
